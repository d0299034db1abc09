"""The `fit`, `evaluate` or `predict` call that is driving a callback.

Keras tells callbacks neither what data it was given nor that an exception has ended the call. Both are
read from the call's frame.
"""

import sys
import weakref
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import tensorflow as tf

from ..internals.private import is_keras_module
from ..internals.shapes import Model

_DEFAULT_BATCH_SIZE = 32
_MARK = "_compat_callbacks_loop"


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


class Loop:
    def __init__(self, frame: FrameType) -> None:
        arguments = frame.f_locals
        # Holding the frame would keep its data alive after an exception. While the mark lives, so does the
        # frame, and no other can have its id.
        self._frame_id, self._mark = id(frame), weakref.ref(arguments.setdefault(_MARK, set()))
        self.entry = frame.f_code.co_name
        self.has_validation = arguments.get("validation_data") is not None or bool(
            arguments.get("validation_split")
        )
        data = arguments.get("x")
        self.reads_dataset = isinstance(data, tf.data.Dataset | tf.distribute.DistributedDataset)
        self._batch_size = arguments.get("batch_size") or _DEFAULT_BATCH_SIZE
        self._rows = None if arguments.get("steps_per_epoch") else _row_count(data)

    @classmethod
    def of(cls, model: Model) -> "Loop | None":
        """The model's outermost running call, or None where hooks are called by hand."""
        calls = [
            frame
            for frame in _frames()
            if frame.f_code.co_name in ("fit", "evaluate", "predict")
            and is_keras_module(frame.f_globals.get("__name__", ""))
            and frame.f_locals.get("self") is model
        ]
        return cls(calls[-1]) if calls else None

    def is_running(self) -> bool:
        return any(map(self._is_its_frame, _frames()))

    @property
    def batches_per_epoch(self) -> int | None:
        return None if self._rows is None else -(-self._rows // self._batch_size)

    def rows_in(self, first_batch: int, steps: int) -> int | None:
        """The number of samples in these batches of an epoch. It is known only for arrays."""
        if self._rows is None:
            return None
        return max(0, min(steps * self._batch_size, self._rows - first_batch * self._batch_size))

    def on_exit(self, action: Callable[[], None]) -> Callable[[], None]:
        """Run `action` when the call ends, by an exception too. The result cancels that.

        Every Python call is slower meanwhile, so this is for short spans. It yields to a Python profiler.
        """

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and self._is_its_frame(frame):
                cancel()
                action()

        def cancel() -> None:
            if sys.getprofile() is watch:
                sys.setprofile(None)

        if sys.getprofile() is None:
            sys.setprofile(watch)
        return cancel

    def _is_its_frame(self, frame: FrameType) -> bool:
        return id(frame) == self._frame_id and self._mark() is not None


def _row_count(data: Any) -> int | None:
    first: Any = next(iter(tf.nest.flatten(data)), None)
    is_array = hasattr(first, "__array__") and len(first.shape) > 0
    return tf.compat.dimension_value(first.shape[0]) if is_array else None
