"""`run --original`: runs a script on the real TensorFlow 1.15, with nothing of ours in its process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...errors import BadInputError
from ...originals.environment import process_environment
from ...sources.notebooks import as_script, is_notebook


def run_on_original(python: str, script: str, args: Sequence[str], *, is_module: bool) -> int:
    if is_notebook(script) and not is_module:
        return _run_notebook(python, Path(script).absolute().parent, as_script(Path(script)), args)
    command = [python, *["-m"] * is_module, script, *args]
    if os.name == "nt":  # where `exec` would give the prompt back at once
        return subprocess.call(command, env=process_environment())
    sys.stderr.flush()
    try:
        os.execve(python, command, process_environment())
    except OSError as error:
        raise BadInputError(f"cannot start {python}: {error.strerror}") from error


def _run_notebook(python: str, folder: Path, text: str, args: Sequence[str]) -> int:
    environment = process_environment()
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), environment.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "notebook.py")
        script.write_text(text, encoding="utf-8")
        return subprocess.call([python, str(script), *args], cwd=folder, env=environment)
