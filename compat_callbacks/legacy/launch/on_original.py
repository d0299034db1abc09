"""`run --original`: runs a script on the real TensorFlow 1.15, with nothing of ours in its process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.pins import keras_for
from ...originals.choice import python_for
from ...originals.environment import process_environment
from ...sources.notebooks import as_script, is_notebook


def run_on_original(
    script: str,
    args: Sequence[str],
    *,
    is_module: bool,
    packages: Sequence[str],
    python: str | None,
    keras: str | None = None,
) -> int:
    if not is_module and not os.path.exists(script):
        raise BadInputError(f"can't open file {os.path.abspath(script)!r}: no such file")
    text = as_script(Path(script)) if is_notebook(script) and not is_module else None
    if not python and (refusal := keras_for("." if is_module else script, keras).refusal):
        raise BadInputError(refusal)
    python = python_for("." if is_module else script, packages, python, keras)
    if text is not None:
        return _run_notebook(python, Path(script).absolute().parent, text, args)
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
