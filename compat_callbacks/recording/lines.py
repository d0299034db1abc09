"""Where in the user's own code something happens."""

from __future__ import annotations

import os

from .chance.streams import is_scripts
from .hooks import callers

_START = os.getcwd()


def scripts_line() -> str:
    """The innermost line of the script's own files, such as "train.py:31", or "" if none is running."""
    for frame in callers():
        if is_scripts(frame):
            return f"{os.path.relpath(frame.f_code.co_filename, _START)}:{frame.f_lineno}"
    return ""
