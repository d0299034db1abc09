"""The locals of a running `fit`. Keras hands a callback neither its data nor its fellow callbacks."""

import sys
import traceback
from typing import Any

from ...internals.private import SUPPORTED, UnsupportedVersionError, is_keras_module
from ..base import Runtime


class FitCall:
    """Create it inside a training hook."""

    def __init__(self, runtime: Runtime) -> None:
        # Graph mode's `fit` hands its work to a function named model_iteration.
        self._frame = next(
            frame
            for frame, _ in traceback.walk_stack(sys._getframe())
            if frame.f_code.co_name in ("fit", "model_iteration")
            and is_keras_module(frame.f_globals.get("__name__", ""))
            and frame.f_locals.get("model", frame.f_locals.get("self")) is runtime.model
        )

    def __contains__(self, name: str) -> bool:
        return name in self._frame.f_locals

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise UnsupportedVersionError(
                f"compat_callbacks needs `{name}` in Keras's fit, which is missing. Supported: {SUPPORTED}."
            )
        return self._frame.f_locals[name]
