"""`ModelCheckpoint`'s `save_freq` counted samples."""

from typing import Any

from tf_keras.src.callbacks import ModelCheckpoint

from ...internals.patching import Function, around
from ...internals.shapes import Logs
from ...old_apis.versions import Until
from ..release import predates


def counts_samples(callback: object) -> bool:
    return isinstance(callback, ModelCheckpoint) and isinstance(callback.save_freq, int)


def apply() -> None:
    if not predates(Until.OLD_TRAINING_LOOP):
        return

    @around(ModelCheckpoint, "on_train_batch_end")
    def count_samples(end_batch: Function, saver: Any, batch: int, logs: Logs = None) -> None:
        if counts_samples(saver):
            saver._batches_seen_since_last_saving += int((logs or {}).get("size", 1)) - 1
            saver._last_batch_seen = batch - 1  # so that Keras adds the 1
        end_batch(saver, batch, logs)
