"""Where in the user's own code something happens."""

from __future__ import annotations

import functools
import os
from types import FrameType

from .chance.streams import is_scripts
from .hooks import callers

_START = os.getcwd()


def scripts_line() -> str:
    """The innermost line of the script's own files, such as "train.py:31", or "" if none is running."""
    for frame in callers():
        if is_scripts(frame) and not is_generated(frame):
            return line_of(frame)
    return ""


def is_generated(frame: FrameType) -> bool:
    """AutoGraph runs a copy of the script's function, from a temporary file."""
    return "ag__" in frame.f_code.co_freevars


def line_of(frame: FrameType) -> str:
    return f"{_relative(frame.f_code.co_filename)}:{frame.f_lineno}"


@functools.lru_cache(None)
def _relative(file: str) -> str:
    return os.path.relpath(os.path.join(_START, file), _START)
