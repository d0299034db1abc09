"""Runs pip, the conda solver and the old Python, out of reach of the user's packages and settings."""

import importlib.metadata
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from . import network
from .cache import FETCHING_VARIABLE, UnavailableError

_LINES_OF_FAILURE = 3
# What a program needs in order to start, and to ask a keyring or an agent for a password.
_SYSTEM = (
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LANG", "LC_ALL", "LC_CTYPE", "SYSTEMROOT", "COMSPEC"),
    *("PATHEXT", "PROCESSOR_ARCHITECTURE", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK"),
)
_HOMES, _TEMPORARY = ("HOME", "USERPROFILE"), ("TMPDIR", "TEMP", "TMP")
_PIP = "import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)"
_SOLVER = "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"


def run_python(
    python: str | Path, *arguments: object, doing: str, variables: Mapping[str, str] | None = None
) -> None:
    """Its working folder and its home are empty. `doing` labels the progress bar, and the error."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    isolation = ["-I"] if python == sys.executable else ["-E", "-s"]  # Python 2 has only these
    with bar, tempfile.TemporaryDirectory() as scratch:
        bar.add_task(doing, total=None)
        environment = {
            **{name: os.environ[name] for name in _SYSTEM if name in os.environ},
            **dict.fromkeys((*_HOMES, *_TEMPORARY), scratch),
            **network.common_variables(),
            **(variables or {}),
            FETCHING_VARIABLE: "1",
        }
        try:
            done = subprocess.run(
                [str(python), *isolation, *map(str, arguments)],
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise UnavailableError(f"{doing} failed: cannot start {python}: {error.strerror}.") from error
    if done.returncode:
        cause = " ".join(done.stderr.strip().splitlines()[-_LINES_OF_FAILURE:])
        raise UnavailableError(f"{doing} failed: {cause.rstrip('.') or f'exit code {done.returncode}'}.")


def run_pip(python: str | Path, *arguments: object, doing: str) -> None:
    variables = network.pip_variables()
    if variables.get("PIP_KEYRING_PROVIDER") in ("import", "subprocess"):
        variables |= {name: os.environ[name] for name in _HOMES if name in os.environ}
    start = ("-c", _beside("pip", _PIP)) if python == sys.executable else ("-m", "pip")
    options = ("--disable-pip-version-check", "--no-input", "--no-cache-dir")
    run_python(python, *start, *options, *arguments, doing=doing, variables=variables)


def install_python(version: str, prefix: Path) -> None:
    """A Python from conda-forge, with pip."""
    channel, variables = network.conda_source()
    run_python(
        *(sys.executable, "-c", _beside("py-rattler", _SOLVER), Path(__file__).with_name("solver.py")),
        *(version, prefix),
        doing=f"Fetching Python {version} from conda-forge",
        # Its address may hold a password, which other users could read in a command line.
        variables={**variables, "CHANNEL": channel},
    )


def _beside(package: str, code: str) -> str:
    """`code`, able to import a package of ours that was installed with `--user` or `--target`."""
    try:
        home = os.path.abspath(str(importlib.metadata.distribution(package).locate_file("")))
    except importlib.metadata.PackageNotFoundError:
        raise UnavailableError(f"{package} is not installed for {sys.executable}.") from None
    return f"import sys; sys.path.append({home!r}); {code}"
