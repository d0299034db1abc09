"""Fetches the original when something first imports `keras`, and runs its packages."""

import contextlib
import importlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from ...old_apis.packages import keras_packages
from ...old_apis.versions import KERAS_VERSION
from .. import settings
from ..errors import NotRestoredError
from ..hooks import fetching

_OTHER_BACK_ENDS = ("theano", "cntk", "mxnet", "plaidml")


def folder() -> Path:
    """Where the original is."""
    release = settings.current.release
    if release.unmet_pin:  # No ImportError, which a script may answer with another Keras.
        raise NotRestoredError(release.unmet_pin)
    assert release.keras
    options = "" if release.keras == KERAS_VERSION else f"--keras {release.keras}"
    return fetching.folder(*keras_packages(release.keras), options=options)


def execute(module: ModuleType, home: Path) -> None:
    """Make the empty `module` the package of its name in `home`."""
    spec = PathFinder.find_spec(module.__name__, [str(home)])
    if spec is None or spec.loader is None:
        raise ImportError(f"{module.__name__} is missing from {home}. Delete that folder to fetch it again.")
    vars(module).update(
        __spec__=spec, __loader__=spec.loader, __file__=spec.origin, __path__=spec.submodule_search_locations
    )
    for category in (SyntaxWarning, DeprecationWarning):
        # The compiler names a module by its file.
        warnings.filterwarnings("ignore", category=category, module=re.escape(str(home)))
    if module.__name__ != "keras":
        return spec.loader.exec_module(module)
    patches = importlib.import_module(f"{__package__}.patches")
    patches.prepare_tensorflow()
    with _on_tensorflow(), _with_pkg_resources():
        spec.loader.exec_module(module)
    patches.apply(module)


@contextlib.contextmanager
def _on_tensorflow() -> Iterator[None]:
    """The variable overrules keras.json, where today's Keras may have left `jax` or `torch`."""
    before = os.environ.get("KERAS_BACKEND")
    if before and before.startswith(_OTHER_BACK_ENDS):
        print(f"compat-callbacks: KERAS_BACKEND is {before}, but Keras runs on TensorFlow.", file=sys.stderr)
    os.environ["KERAS_BACKEND"] = "tensorflow"
    try:
        yield
    finally:
        del os.environ["KERAS_BACKEND"]
        os.environ.update({} if before is None else {"KERAS_BACKEND": before})


@contextlib.contextmanager
def _with_pkg_resources() -> Iterator[None]:
    """Keras 1.2.2 takes one function from it, and setuptools 82 dropped it."""
    from packaging.version import parse

    stand_in = ModuleType("pkg_resources")
    vars(stand_in)["parse_version"] = parse
    if str(settings.current.keras).startswith("1."):
        sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        if sys.modules.get(stand_in.__name__) is stand_in:
            del sys.modules[stand_in.__name__]
