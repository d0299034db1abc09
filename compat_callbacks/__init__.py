"""Keep TensorFlow 1 training scripts running, migrate them, and prove that nothing changed.

Names are imported on first use, so importing the package loads no TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .callbacks.learning_rate import LearningRateBatchScheduler as LearningRateBatchScheduler
    from .callbacks.multi_batch import MultiBatchCallback as MultiBatchCallback
    from .callbacks.profiler import ProfilerCallback as ProfilerCallback
    from .callbacks.profiler import get_profiler_callback as get_profiler_callback
    from .callbacks.progress_logger import (
        ModelTrainingProgressLoggerCallback as ModelTrainingProgressLoggerCallback,
    )
    from .callbacks.saving.backup import BackupAndRestore as BackupAndRestore
    from .callbacks.saving.checkpoint_saver import (
        ModelCheckpointSaverCallback as ModelCheckpointSaverCallback,
    )
    from .callbacks.standard_set import get_callbacks as get_callbacks
    from .callbacks.tensorboard.v1 import TensorBoard as TensorBoard
    from .callbacks.tensorboard.v2 import TensorBoardV2 as TensorBoardV2
    from .callbacks.time_history import TimeHistory as TimeHistory
    from .callbacks.training_status import ModelTrainingStatus as ModelTrainingStatus
    from .callbacks.training_status import (
        ModelTrainingStatusTrackerCallback as ModelTrainingStatusTrackerCallback,
    )
    from .compare import compare_logs as compare_logs
    from .convert.sessions.checkpoints import load_checkpoint as load_checkpoint
    from .errors import LoggingWarning as LoggingWarning
    from .legacy.launch.notebook import enable as enable
    from .summaries.writer import FileWriter as FileWriter
    from .trainer import KerasTrainer as KerasTrainer
    from .trainer import KerasTrainerCheckpointOptions as KerasTrainerCheckpointOptions
    from .trainer import KerasTrainerOptions as KerasTrainerOptions

_HOMES = {
    "BackupAndRestore": "callbacks.saving.backup",
    "FileWriter": "summaries.writer",
    "KerasTrainer": "trainer",
    "KerasTrainerCheckpointOptions": "trainer",
    "KerasTrainerOptions": "trainer",
    "LearningRateBatchScheduler": "callbacks.learning_rate",
    "LoggingWarning": "errors",
    "ModelCheckpointSaverCallback": "callbacks.saving.checkpoint_saver",
    "ModelTrainingProgressLoggerCallback": "callbacks.progress_logger",
    "ModelTrainingStatus": "callbacks.training_status",
    "ModelTrainingStatusTrackerCallback": "callbacks.training_status",
    "MultiBatchCallback": "callbacks.multi_batch",
    "ProfilerCallback": "callbacks.profiler",
    "TensorBoard": "callbacks.tensorboard.v1",
    "TensorBoardV2": "callbacks.tensorboard.v2",
    "TimeHistory": "callbacks.time_history",
    "compare_logs": "compare",
    "enable": "legacy.launch.notebook",
    "get_callbacks": "callbacks.standard_set",
    "get_profiler_callback": "callbacks.profiler",
    "load_checkpoint": "convert.sessions.checkpoints",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
