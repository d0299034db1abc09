"""Builds the real TensorFlow 1.15, with a Python of its time."""

import asyncio
import hashlib
import os
import platform
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from ..old_apis.versions import KERAS_VERSION, ORIGINAL_PACKAGES, ORIGINAL_PYTHON, TENSORFLOW_VERSION
from . import cache
from .cache import UnavailableError
from .pip import run_pip

_WAY_FORWARD = "If you have an old environment, name its Python with --original-python."
_PINS = "pins.txt"
# They would bring today's packages, TensorFlow 2's eager mode or `run`'s layer into the old Python.
_NOT_INHERITED = ("PYTHONHOME", "TF2_BEHAVIOR", "TF_USE_LEGACY_KERAS", "VIRTUAL_ENV")


def obstacle() -> str | None:
    """Why the original cannot exist on this machine."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return f"TensorFlow {TENSORFLOW_VERSION} exists for x86-64 only, and this is {platform.machine()}."
    return None


def original_python(keras: str = KERAS_VERSION, packages: Iterable[str] = ()) -> Path:
    """A Python that has TensorFlow 1.15, this Keras and these further packages. The first call builds it."""
    if reason := obstacle():
        raise UnavailableError(f"{reason} Use an x86-64 machine. {_WAY_FORWARD}")
    wanted = (f"keras=={keras}", *sorted(set(packages)))
    try:
        base = cache.entry(
            _name("tensorflow", ORIGINAL_PACKAGES), f"building TensorFlow {TENSORFLOW_VERSION}", _build_base
        )
        overlay = cache.entry(
            _name("environment", (base.name, *wanted)),
            f"adding {', '.join(wanted)} to TensorFlow {TENSORFLOW_VERSION}",
            lambda path: _build_overlay(path, base, *wanted),
        )
    except UnavailableError as error:
        raise UnavailableError(f"{error} {_WAY_FORWARD}") from error
    return _python_in(overlay)


def process_environment() -> dict[str, str]:
    """The environment variables for a process of the original."""
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return {**inherited, "PYTHONNOUSERSITE": "1", "KERAS_BACKEND": "tensorflow"}


def _name(kind: str, contents: Iterable[str]) -> str:
    return f"{kind}-{TENSORFLOW_VERSION}-{hashlib.sha256(' '.join(contents).encode()).hexdigest()[:10]}"


def _python_in(prefix: Path) -> Path:
    places = ("Scripts/python.exe", "python.exe") if os.name == "nt" else ("bin/python",)
    return next(prefix / place for place in places if (prefix / place).exists())


def _build_base(prefix: Path) -> None:
    asyncio.run(install_python(ORIGINAL_PYTHON, prefix))
    (prefix / _PINS).write_text("\n".join(ORIGINAL_PACKAGES))
    _install(
        prefix, "--prefer-binary", "-r", prefix / _PINS, doing=f"Installing TensorFlow {TENSORFLOW_VERSION}"
    )


async def install_python(version: str, prefix: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"python {version}.*", "pip"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=cache.folder() / "conda", show_progress=sys.stderr.isatty()
        )
    except Exception as error:  # rattler's errors have no common base
        raise UnavailableError(f"fetching Python {version} from conda-forge failed: {error}.") from error


def _build_overlay(prefix: Path, base: Path, keras: str, *packages: str) -> None:
    command = [_python_in(base), "-m", "venv", "--system-site-packages", "--without-pip", prefix]
    subprocess.run(list(map(str, command)), env=process_environment(), check=True)
    # The base has what Keras needs. Keras 1 would ask for Theano.
    _install(prefix, "--no-deps", keras, doing=f"Installing {keras}")
    if packages:
        _install(prefix, "-c", base / _PINS, "--", *packages, doing="Installing further packages")


def _install(prefix: Path, *arguments: object, doing: str) -> None:
    run_pip(_python_in(prefix), "install", *arguments, doing=doing, env=process_environment())
