"""Where the callbacks of every Keras keep their progress."""

from typing import Any

from ...internals.private import is_keras, keras_classes
from ..interception import replaced

_SAVING = ("best", "_batches_seen_since_last_saving", "_last_batch_seen")
# Each Keras has some of these. The class's name is enough, since scripts carry copies of the classes.
_PROGRESS = {
    "BaseLogger": ("seen", "totals"),
    "CSVLogger": ("keys",),
    "EarlyStopping": ("best", "best_epoch", "best_weights", "stopped_epoch", "wait"),
    "History": ("epoch", "history"),
    "ModelCheckpoint": (*_SAVING, "epochs_since_last_save"),
    "OrbaxCheckpoint": (*_SAVING, "_total_batches_seen"),
    "ReduceLROnPlateau": ("best", "cooldown_counter", "wait"),
    "SwapEMAWeights": ("_ema_weights_in_model",),
    "TensorBoard": (
        *("_global_train_batch", "_global_test_batch", "_train_step", "_val_step"),
        *("_total_batches_seen", "_total_val_batches_seen", "_samples_seen", "_samples_seen_at_last_write"),
        *("samples_seen", "samples_seen_at_last_write"),
    ),
}


def progress_attributes(callback: Any) -> list[str]:
    return [name for cls in type(callback).__mro__ for name in _PROGRESS.get(cls.__name__, ())]


def is_a(callback: Any, class_name: str) -> bool:
    return any(cls.__name__ == class_name for cls in type(callback).__mro__)


def after_restoring(callback: Any) -> None:
    """Keras 3's ModelCheckpoint learns its direction at an epoch's end, which may now be too late."""

    def compare(value: Any, best: Any) -> Any:
        callback.monitor_op = None
        callback._set_monitor_op()
        return callback.monitor_op(value, best)

    if is_keras(callback, "ModelCheckpoint") and callback.monitor_op is None:
        callback.monitor_op = compare


def has_stopped_early(callback: Any) -> bool:
    return is_a(callback, "EarlyStopping") and bool(getattr(callback, "stopped_epoch", 0))


def best_file_of(callback: Any) -> str | None:
    """The one file that this callback replaces whenever it sees a better result."""
    keeps_best = is_a(callback, "ModelCheckpoint") and getattr(callback, "save_best_only", False)
    path = str(getattr(callback, "filepath", "")).rstrip("/")
    return path if keeps_best and path and "{" not in path else None


def reopen_csv(logger: Any, has_header: bool) -> None:
    """Have a CSVLogger, whose file is closed, add to that file."""
    stock = next(cls for cls in reversed(keras_classes(logger)) if cls.__name__ == "CSVLogger")
    with replaced(logger, "append", True):
        vars(stock)["on_train_begin"](logger)
    logger.append_header = not has_header
