"""Walks the stack, and tells the user's code from installed libraries."""

import functools
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from types import FrameType
from typing import Any

# These are libraries wherever they are installed.
_LIBRARIES = ("compat_callbacks", "tensorflow", "tf_keras", "tensorboard")
_included: tuple[str, ...] = ()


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


def is_users(module_globals: Mapping[str, Any]) -> bool:
    spec = module_globals.get("__spec__")
    name = str(module_globals.get("__name__"))
    real_name = spec.name if spec else name
    if real_name.partition(".")[0] in _LIBRARIES:
        return False
    if name in ("__main__", "__mp_main__") and not spec:
        return True
    if any(f"{real_name}.".startswith(f"{package}.") for package in _included):
        return True
    file = module_globals.get("__file__")
    return not _is_installed(file) if isinstance(file, str) else spec is None


def called_by_user(depth: int = 1) -> bool:
    """Whether the function that asks was called straight from the user's code."""
    return is_users(sys._getframe(depth + 1).f_globals)


def users_line() -> str | None:
    """`file:line` of the innermost call in the user's code."""
    for frame in stack():
        if is_users(frame.f_globals) and "__autograph_generated" not in frame.f_code.co_filename:
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return None
