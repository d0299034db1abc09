"""Notes which files the new script runs, and the text that they had. This runs inside that script."""

import io
import json
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from ..history.git import digest

_LOADS = "loads.jsonl"


def install(folder: str) -> None:
    from ...ab.side import real_path  # it brings NumPy, which the command itself does without

    journal = os.open(os.path.join(folder, _LOADS), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    wanted = set(json.loads(Path(folder, "names.json").read_text()))

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" or not isinstance(arguments[0], CodeType):
            return
        name = arguments[0].co_filename
        if os.path.basename(name) in wanted and os.path.isfile(name):
            with io.FileIO(name) as file:  # as an import reads it, past any redirection of `open`
                line = json.dumps([real_path(name), digest(file.readall())])
            os.write(journal, f"{line}\n".encode())

    sys.addaudithook(note)


def prepare(folder: Path, names: set[str]) -> None:
    (folder / "names.json").write_text(json.dumps(sorted(names)))
    (folder / _LOADS).touch()


def loaded(folder: Path) -> list[tuple[Path, str]]:
    rows = map(json.loads, (folder / _LOADS).read_text().splitlines())
    return [(Path(os.path.realpath(path)), name) for path, name in rows]
