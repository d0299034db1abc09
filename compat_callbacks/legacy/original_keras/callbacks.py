"""`keras.callbacks.TensorBoard`: ours, which writes the same logs and does not stop a run."""

import sys
from types import ModuleType
from typing import Any

import tensorflow as tf

from ...callbacks.tensorboard.keras_2_2 import StandaloneTensorBoard
from ...internals.shapes import Logs
from ..tf_keras_1_15.callbacks import take_charge_of


class _TensorBoard(StandaloneTensorBoard):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        take_charge_of(self)

    __init__.__wrapped__ = StandaloneTensorBoard.__init__  # type: ignore[attr-defined]


class _Keras1TensorBoard(_TensorBoard):
    """It ran all the validation data as one batch, and found that on the model."""

    def __init__(
        self,
        log_dir: Any = "./logs",
        histogram_freq: int = 0,
        write_graph: bool = True,
        write_images: bool = False,
    ) -> None:
        super().__init__(log_dir, histogram_freq, sys.maxsize, write_graph, write_images=write_images)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self.validation_data = tf.nest.flatten(getattr(self.model, "validation_data", None) or [])
        super().on_epoch_begin(epoch, logs)


def apply(keras: ModuleType) -> None:
    ours = _Keras1TensorBoard if keras.__version__.startswith("1.") else _TensorBoard
    home = sys.modules[keras.callbacks.TensorBoard.__module__]
    facts = {"__module__": keras.callbacks.__name__, "__doc__": keras.callbacks.TensorBoard.__doc__}
    board = type("TensorBoard", (ours, keras.callbacks.Callback), facts)
    for module in (home, keras.callbacks):
        vars(module)["TensorBoard"] = board
