"""The `fit`, `evaluate` or `predict` call that is driving a callback.

Keras tells callbacks neither what data it was given nor that an exception has ended the call. Both are
read from the call's frame.
"""

import sys
import weakref
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any

import tensorflow as tf

from ..internals.frames import stack
from ..internals.private import is_keras, is_keras_module, unsupported
from ..internals.shapes import Model

# The function to which graph mode's `fit` hands its work.
GRAPH_LOOP = "model_iteration"
STANDALONE_LOOPS = ("fit_loop", "_fit_loop", "fit_generator")
_DEFAULT_BATCH_SIZE = 32
_MARK = "_compat_callbacks_loop"


def _keras_frames() -> Iterator[FrameType]:
    return (frame for frame in stack() if is_keras_module(frame.f_globals.get("__name__", "")))


def running_calls(model: Model, names: Collection[str]) -> list[FrameType]:
    """The frames of Keras's functions of these names that are at work on `model`, innermost first."""
    return [
        frame
        for frame in _keras_frames()
        if frame.f_code.co_name in names and frame.f_locals.get("self", frame.f_locals.get("model")) is model
    ]


def _drives_callbacks(frame: FrameType, model: Model) -> bool:
    """Whatever its name, a loop holds the model and its CallbackList."""
    # A hand-made CallbackList runs Keras's code too, but only that of its callback modules.
    if "callbacks" in frame.f_globals["__name__"].split("."):
        return False
    held = list(frame.f_locals.values())
    return any(value is model for value in held) and any(is_keras(value, "CallbackList") for value in held)


class Loop:
    def __init__(self, frame: FrameType) -> None:
        arguments = frame.f_locals
        # Holding the frame would keep its data alive after an exception. While the mark lives, so does the
        # frame, and no other can have its id.
        self._frame_id, self._mark = id(frame), weakref.ref(arguments.setdefault(_MARK, set()))
        self.entry = frame.f_code.co_name.removesuffix("_generator")
        self.has_validation = arguments.get("validation_data") is not None or bool(
            arguments.get("validation_split")
        )
        data = arguments.get("x")
        self.reads_dataset = isinstance(data, tf.data.Dataset | tf.distribute.DistributedDataset)
        self._batch_size = arguments.get("batch_size") or _DEFAULT_BATCH_SIZE
        self._rows = None if arguments.get("steps_per_epoch") else _row_count(data)

    @classmethod
    def of(cls, model: Model, entries: Collection[str]) -> "Loop | None":
        """The model's outermost running call, or None where hooks are called by hand.

        Raises UnsupportedVersionError if Keras calls them from a function that we do not know.
        """
        calls = running_calls(model, entries)
        if calls:
            return cls(calls[-1])
        for frame in _keras_frames():
            if _drives_callbacks(frame, model):
                raise unsupported(
                    "expected Keras to call hooks from fit, evaluate or predict, but they come from "
                    f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
                )
        return None

    def is_running(self) -> bool:
        return any(map(self._is_its_frame, stack()))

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
