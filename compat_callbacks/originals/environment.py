"""Builds the real TensorFlow 1.15, with a Python of its time."""

import hashlib
import os
import platform
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from ..old_apis.versions import (
    KERAS_VERSION,
    ORIGINAL_PACKAGES,
    ORIGINAL_PYTHON,
    PYTHON_2,
    PYTHON_2_PACKAGES,
    PYTHON_2_TENSORFLOW,
    TENSORFLOW_VERSION,
    original_name,
)
from . import cache
from .cache import UnavailableError
from .tools import install_python, run_pip, run_python

_WAY_FORWARD = "If you have an old environment, name its Python with --original-python."
_PINS = "pins.txt"
_IMPORTS = "import h5py, pandas, PIL.Image, scipy.stats, sklearn.metrics, tensorflow.compat.v1, yaml"
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2")
# They would bring today's packages, TensorFlow 2's eager mode or `run`'s layer into the old Python.
_NOT_INHERITED = ("PYTHONHOME", "TF2_BEHAVIOR", "TF_USE_LEGACY_KERAS", "VIRTUAL_ENV")


def obstacle() -> str | None:
    """Why the original cannot exist on this machine."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return f"TensorFlow {TENSORFLOW_VERSION} exists for x86-64 only, and this is {platform.machine()}."
    return None


def original_python(keras: str = KERAS_VERSION, packages: Iterable[str] = (), python: int = 3) -> Path:
    """A Python that has TensorFlow 1.15, this Keras and these further packages. The first call builds it."""
    if reason := obstacle():
        raise UnavailableError(f"{reason} Use an x86-64 machine. {_WAY_FORWARD}")
    further = sorted(set(map(_located, packages)))
    if any(re.match(r"keras(?![\w.-])", package, re.IGNORECASE) for package in further):
        raise UnavailableError(
            "--original-with cannot choose the Keras. Pin it in the project's requirements.txt, or give "
            "`run` the option --keras."
        )
    wanted = (f"keras=={keras}", *further)
    try:
        if python == 2:
            return _python_in(_for_python_2(keras, further))
        base = cache.entry(
            _name("tensorflow", ORIGINAL_PACKAGES),
            f"building TensorFlow {TENSORFLOW_VERSION}",
            _build_base,
            lambda path: _check(path, _IMPORTS),
        )
        overlay = cache.entry(
            _name("environment", (base.name, *map(_identity, wanted))),
            f"adding {', '.join(wanted)} to TensorFlow {TENSORFLOW_VERSION}",
            lambda path: _build_overlay(path, base, *wanted),
            lambda path: _check_overlay(path, base, keras),
        )
        _attach(overlay, base)
    except UnavailableError as error:
        options = ["--original", *[f"--keras {keras}"] * (keras != KERAS_VERSION)]
        options += ["--python 2"] * (python == 2)
        options += [f"--original-with {shlex.quote(package)}" for package in further]
        raise UnavailableError(f"{error} {cache.how_to_fill(*options)} {_WAY_FORWARD}") from error
    return _python_in(overlay)


def process_environment() -> dict[str, str]:
    """The environment variables for a process of the original."""
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return {**inherited, "PYTHONNOUSERSITE": "1", "KERAS_BACKEND": "tensorflow"}


def _name(kind: str, contents: Iterable[str]) -> str:
    return f"{kind}-{TENSORFLOW_VERSION}-{hashlib.sha256(' '.join(contents).encode()).hexdigest()[:10]}"


def _located(package: str) -> str:
    """pip runs in another folder, so the path of an archive must be absolute."""
    if os.path.isdir(package) and (package.startswith(".") or os.path.dirname(package)):
        raise UnavailableError(
            f"--original-with takes a package's name or its archive, and {package} is a folder, which pip "
            "would write in. Put it on PYTHONPATH instead."
        )
    return os.path.abspath(package) if package.endswith(_ARCHIVES) and os.path.isfile(package) else package


def _identity(package: str) -> str:
    """An archive can change and keep its name."""
    is_archive = os.path.isabs(package) and os.path.isfile(package)
    return hashlib.sha256(Path(package).read_bytes()).hexdigest() if is_archive else package


def _python_in(prefix: Path) -> Path:
    if os.name != "nt":
        return prefix / "bin" / "python"
    return prefix / ("Scripts/python.exe" if (prefix / "pyvenv.cfg").exists() else "python.exe")


def _build_base(prefix: Path) -> None:
    install_python(ORIGINAL_PYTHON, prefix)
    (prefix / _PINS).write_text("\n".join(ORIGINAL_PACKAGES))
    _install(
        prefix, "--prefer-binary", "-r", prefix / _PINS, doing=f"Installing TensorFlow {TENSORFLOW_VERSION}"
    )


def _build_overlay(prefix: Path, base: Path, keras: str, *packages: str) -> None:
    _attach(prefix, base)
    # The base has what Keras needs. Keras 1 would ask for Theano.
    _install(prefix, "--no-deps", keras, doing=f"Installing {keras}")
    if packages:
        (prefix / _PINS).write_text("\n".join((*ORIGINAL_PACKAGES, keras)))
        _install(prefix, "-c", prefix / _PINS, "--", *packages, doing="Installing further packages")


def _for_python_2(keras: str, packages: list[str]) -> Path:
    """A whole environment for each choice of packages, since Python 2 has no `venv` to share a base with."""

    def build(prefix: Path) -> None:
        install_python(PYTHON_2, prefix)
        (prefix / _PINS).write_text("\n".join(PYTHON_2_PACKAGES))
        pins = ("--prefer-binary", "-r", prefix / _PINS)
        _install(prefix, *pins, doing=f"Installing TensorFlow {PYTHON_2_TENSORFLOW}")
        _install(prefix, "--no-deps", f"keras=={keras}", doing=f"Installing keras=={keras}")
        if packages:
            _install(prefix, *pins, f"keras=={keras}", "--", *packages, doing="Installing further packages")

    return cache.entry(
        _name("python2", (*PYTHON_2_PACKAGES, keras, *map(_identity, packages))),
        f"building {original_name(2)}",
        build,
        lambda path: _check(path, f"{_IMPORTS}, keras; assert keras.__version__ == {keras!r}"),
    )


def _attach(prefix: Path, base: Path) -> None:
    """Make `prefix` a virtual environment of `base`, unless it is one. A moved cache is mended so."""
    python, settings = _python_in(prefix), prefix / "pyvenv.cfg"
    home = _python_in(base).parent
    text = settings.read_text(encoding="utf-8", errors="replace") if settings.exists() else ""
    is_at_home = "home" not in text or f"home = {home}\n" in text
    if text and is_at_home and python.exists() and (os.name == "nt" or python.samefile(_python_in(base))):
        return
    if os.name == "nt":
        options = ("--system-site-packages", "--without-pip")
        return run_python(_python_in(base), "-m", "venv", *options, prefix, doing="Making an environment")
    # With a relative link and no `home`, it works wherever the cache is copied.
    try:
        python.parent.mkdir(exist_ok=True)
        draft = python.with_name(f"python-{os.getpid()}")
        draft.symlink_to(os.path.relpath(_python_in(base).resolve(), python.parent.resolve()))
        draft.replace(python)
        draft.write_text("include-system-site-packages = true\n", encoding="utf-8")
        draft.replace(settings)
    except OSError as error:
        raise UnavailableError(f"Cannot link {prefix} to its Python: {error}.") from error


def _check_overlay(prefix: Path, base: Path, keras: str) -> None:
    _attach(prefix, base)
    _check(
        prefix, f"import keras; assert keras.__version__ == {keras!r}, 'it has Keras ' + keras.__version__"
    )


def _check(prefix: Path, code: str) -> None:
    variables = {"KERAS_BACKEND": "tensorflow", "TF_CPP_MIN_LOG_LEVEL": "3"}
    run_python(_python_in(prefix), "-c", code, doing=f"Checking {prefix.name}", variables=variables)


def _install(prefix: Path, *arguments: object, doing: str) -> None:
    run_pip(_python_in(prefix), "install", *arguments, doing=doing)
