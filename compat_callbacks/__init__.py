"""Keep TensorFlow 1 training scripts running, migrate them, and prove that nothing changed.

Names are imported on first use, so importing the package loads no TensorFlow.
"""

import ast
import importlib
from pathlib import Path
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

# The imports above, which only type checkers run, say where each name is.
_HOMES = {
    node.names[0].name: node.module
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom) and node.level
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
