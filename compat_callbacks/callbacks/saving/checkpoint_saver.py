"""Saves through the script's own model wrapper."""

import logging
from collections.abc import Callable
from typing import Protocol

from ...internals.shapes import Logs
from .. import arguments
from ..base import Callback


class Saveable(Protocol):
    def save(self) -> object: ...


class ModelCheckpointSaverCallback(Callback):
    """Saves through the script's own model wrapper, every so many epochs and at the end if any are unsaved.

    Args:
        model_wrapper: Any object with a `save()` method.
        nr_epochs_to_save: The epochs between saves, counted from the first that the callback sees.
        logger: A function of a message, or a `logging.Logger`. Defaults to `print`.

    Example:

    ```python
    saver = ModelCheckpointSaverCallback(wrapper, nr_epochs_to_save=5)
    model.fit(x, y, epochs=20, callbacks=[saver])
    ```
    """

    _backed_up = ("_epochs_done", "_unsaved_epochs")

    def __init__(
        self,
        model_wrapper: Saveable,
        nr_epochs_to_save: int = 1,
        logger: Callable[[str], object] | logging.Logger | None = None,
    ) -> None:
        if not callable(getattr(model_wrapper, "save", None)):
            raise arguments.refusal("model_wrapper", model_wrapper, "have a save method")
        log = print if logger is None else getattr(logger, "info", logger)
        if not callable(log):
            raise arguments.refusal("logger", logger, "be a function or a Logger")
        self.model_wrapper = model_wrapper
        self.nr_epochs_to_save = arguments.whole_number("nr_epochs_to_save", nr_epochs_to_save, 1)
        self.logger = log
        self._epochs_done = self._unsaved_epochs = 0

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._epochs_done = epoch + 1
        self._unsaved_epochs += 1
        if self._unsaved_epochs >= self.nr_epochs_to_save:
            self._save()

    def on_train_end(self, logs: Logs = None) -> None:
        if self._unsaved_epochs:
            self._save()

    def _save(self) -> None:
        self.logger(f"Saving the model after epoch {self._epochs_done}.")
        self.model_wrapper.save()
        self._unsaved_epochs = 0
        self.logger("The model is saved.")
