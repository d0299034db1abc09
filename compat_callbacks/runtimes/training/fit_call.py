"""The locals of a running `fit`. Keras hands a callback neither its data nor its fellow callbacks."""

import ctypes
import sys
from typing import Any

from ...internals.private import unsupported
from ..base import Runtime
from ..loop import GRAPH_LOOP, STANDALONE_LOOPS, running_calls


class FitCall:
    """Create it inside a training hook. Unlike a `Loop` it holds the frame, and so the fit's data."""

    def __init__(self, runtime: Runtime) -> None:
        calls = running_calls(runtime.model, ("fit", GRAPH_LOOP, *STANDALONE_LOOPS))
        if not calls:
            raise unsupported("needs Keras's running fit, which is not on the stack")
        self._frame = calls[0]

    def __contains__(self, name: str) -> bool:
        return name in self._frame.f_locals

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise unsupported(f"needs `{name}` in Keras's fit, which is missing")
        return self._frame.f_locals[name]

    def get(self, name: str) -> Any:
        return self._frame.f_locals.get(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self[name]
        self._frame.f_locals[name] = value
        if sys.version_info < (3, 13):  # until then, `f_locals` is a copy
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(self._frame), ctypes.c_int(0))
