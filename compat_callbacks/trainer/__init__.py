"""`KerasTrainer`: `fit` with summaries, checkpoints and a backup, under a distribution strategy."""

from .keras_trainer import KerasTrainer
from .options import KerasTrainerCheckpointOptions, KerasTrainerOptions

__all__ = ["KerasTrainer", "KerasTrainerCheckpointOptions", "KerasTrainerOptions"]
