"""Runs pip, with the user's pip settings."""

import os
import subprocess
import sys
from collections.abc import Mapping

from .cache import UnavailableError

_LINES_OF_FAILURE = 3


def run_pip(
    python: str | os.PathLike[str], *arguments: object, doing: str, env: Mapping[str, str] | None = None
) -> None:
    """`doing` labels the progress bar, and the error."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
    command = [python, "-m", "pip", "--disable-pip-version-check", "--no-input", *map(str, arguments)]
    with Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as progress:
        progress.add_task(doing, total=None)
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    if done.returncode:
        cause = " ".join(done.stderr.strip().splitlines()[-_LINES_OF_FAILURE:])
        raise UnavailableError(f"{doing} failed. pip said: {cause}")
