"""The TensorBoard callback of standalone Keras 2.2.4, which `run` serves as `keras.callbacks.TensorBoard`."""

import inspect
from typing import Any, ClassVar

from ...internals.shapes import Logs, Model
from ...summaries.dialects import STANDALONE, Dialect
from ...summaries.encodings import Encoding, FieldEncoding
from .v1 import TensorBoard

# It took v1's arguments, but for the last, `profile_batch`.
_PARAMETERS = list(inspect.signature(TensorBoard.__init__).parameters.values())[:-1]


def _alias(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class StandaloneTensorBoard(TensorBoard):
    """Tags have no prefix, and histograms are written at the epoch, for each `batch_size` validation rows."""

    _dialect: ClassVar[Dialect] = STANDALONE
    _encoding: ClassVar[Encoding] = FieldEncoding(STANDALONE)
    samples_seen = _alias("_samples_seen")
    samples_seen_at_last_write = _alias("_samples_seen_at_last_write")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs, profile_batch=0)  # type: ignore[misc]

    vars(__init__)["__signature__"] = inspect.Signature(_PARAMETERS)

    def set_model(self, model: Model) -> None:
        super().set_model(model)
        self.sess = self._runtime.session() if self._has_keras_model else None

    def _write_batch(self, logs: Logs) -> None:
        self._write_logs(logs, self._samples_seen)

    def _write_epoch(self, logs: Logs, step: int) -> None:
        self._write_logs(logs or {}, step)

    def _histogram_step(self) -> int:
        return self._epoch

    def _attach_observer(self) -> None:
        if not self.validation_data:
            super()._attach_observer()

    def _finish_histograms(self) -> None:
        if self.validation_data and not self._has_epoch_histograms and not self._runtime.why_unobservable():
            self._observe_validation_data()
        super()._finish_histograms()

    def _observe_validation_data(self) -> None:
        """The list has the inputs, the targets, each target's weights, and perhaps the learning phase."""
        arrays = [array for array in self.validation_data if not isinstance(array, int | float)]
        inputs = len(self.model.inputs or arrays[:1])
        targets = (len(arrays) - inputs + 1) // 2
        observer = self._histogram_observer()
        self._is_validating, self._weights_summary = True, None
        try:
            for start in range(0, arrays[0].shape[0], self.batch_size):
                batch = [
                    None if array is None else array[start : start + self.batch_size] for array in arrays
                ]
                x, y, weights = batch[:inputs], batch[inputs : inputs + targets], batch[inputs + targets :]
                self._deliver(
                    observer.observe(x, y, [w for w in weights if w is not None], self._replaced_merged)
                )
        finally:
            self._is_validating, self._weights_summary = False, None
