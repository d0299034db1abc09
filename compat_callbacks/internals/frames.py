"""Walks the stack, and tells apart the user's code, the originals and installed libraries."""

import functools
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import FrameType
from typing import Any, Literal

# These are libraries wherever they are installed.
_LIBRARIES = ("compat_callbacks", "tensorflow", "tf_keras", "tensorboard")
_included: tuple[str, ...] = ()
_is_original: Callable[[str], bool] = lambda file: False  # noqa: E731

Owner = Literal["user", "original", "library"]


def stack() -> Iterator[FrameType]:
    """The caller's frame and those that called it, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def count_as_users(packages: Iterable[str]) -> None:
    """Take these packages for the user's code, though they are installed."""
    global _included
    _included = tuple(packages)
    _owner.cache_clear()


def count_as_originals(holds: Callable[[str], bool]) -> None:
    """Take the files for which `holds` is true for old releases, which the user's code needs as they were."""
    global _is_original
    _is_original = holds
    _owner.cache_clear()


@functools.cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib")]
    # `pip install --target` gives the folder any name. It holds libraries, unless the script is in it.
    tensorflow = importlib.util.find_spec("tensorflow")
    if tensorflow and tensorflow.origin:
        folders.append(os.path.dirname(os.path.dirname(tensorflow.origin)))
    script_folder = os.path.realpath(sys.path[0])
    return tuple(real + os.sep for real in map(os.path.realpath, folders) if real != script_folder)


@functools.cache
def _is_installed(file: str) -> bool:
    is_in_site = not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep))
    return is_in_site or os.path.realpath(file).startswith(_library_folders())


@functools.cache
def _owner(name: str, spec_name: str | None, file: str | None) -> Owner:
    real_name = spec_name or name
    # Estimator's last release is fetched like an original, but was written for TensorFlow 2.
    if real_name.partition(".")[0] == "tensorflow_estimator" and ".contrib." not in real_name:
        return "library"
    is_included = any(f"{real_name}.".startswith(f"{package}.") for package in _included)
    if file and not is_included and _is_original(file):
        return "original"
    if real_name.partition(".")[0] in _LIBRARIES:
        return "library"
    if name in ("__main__", "__mp_main__") and not spec_name:
        return "user"
    if is_included:
        return "user"
    return "library" if (_is_installed(file) if file else spec_name) else "user"


def owner(module_globals: Mapping[str, Any]) -> Owner:
    spec, file = module_globals.get("__spec__"), module_globals.get("__file__")
    return _owner(
        str(module_globals.get("__name__")), spec and spec.name, file if type(file) is str else None
    )


def is_users(module_globals: Mapping[str, Any]) -> bool:
    return owner(module_globals) == "user"


def is_old(module_globals: Mapping[str, Any]) -> bool:
    """Whether this code gets the old names and behaviour: it is the user's, or an original's."""
    return owner(module_globals) != "library"


def called_by_old(depth: int = 1) -> bool:
    """Whether the function that asks was called straight from the user's code or an original."""
    return is_old(sys._getframe(depth + 1).f_globals)


def called_by_user(depth: int = 1) -> bool:
    """Whether the function that asks was called straight from the user's code."""
    return is_users(sys._getframe(depth + 1).f_globals)


def users_line() -> str | None:
    """`file:line` of the innermost call in the user's code."""
    for frame in stack():
        if is_users(frame.f_globals) and "__autograph_generated" not in frame.f_code.co_filename:
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return None
