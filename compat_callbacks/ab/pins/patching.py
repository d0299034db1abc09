"""Replacing functions of libraries that may not be imported yet, and telling who calls them."""

import functools
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import wrapt

_LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")
    for folder in (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
)
_OUR_PACKAGE = __name__.partition(".")[0] + "."


def when_imported(names: str, patch: Callable[[Any], None]) -> None:
    """Call `patch` with each of these space-separated modules, as soon as it is loaded."""
    for name in names.split():
        wrapt.register_post_import_hook(patch, name)


def when_tensorflow_has(name: str, patch: Callable[[Any], None], *, also_in_v1: bool) -> None:
    """Call `patch` with each copy of `tf.NAME`. A later `import tensorflow.NAME` makes a new one."""

    def patch_copies(tf: Any) -> None:
        for api in (tf, tf.compat.v2, *[tf.compat.v1] * also_in_v1):
            patch_once(getattr(api, name))

    patch_once = functools.cache(patch)
    when_imported("tensorflow", patch_copies)
    when_imported(f"tensorflow.{name}", patch_once)


def in_every_keras(*modules: str) -> str:
    # Keras 3, tf-keras and the Keras 2 of TensorFlow 2.15 each have only some of the resulting modules.
    return " ".join(f"{package}.src.{module}" for package in ("keras", "tf_keras") for module in modules)


def wrap(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    """`replacement` gets the original function before its other arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    setattr(owner, name, wrapper)


def is_library(frame: FrameType) -> bool:
    in_library_folder = frame.f_code.co_filename.startswith((*_LIBRARY_FOLDERS, "<frozen"))
    return in_library_folder or str(frame.f_globals.get("__package__")).startswith(_OUR_PACKAGE)


def is_standalone(model: Any) -> bool:
    """Whether this is `run`'s Keras 2.2.4 model, which has a training loop of its own."""
    return hasattr(model, "gives_old_logs")


def stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back
