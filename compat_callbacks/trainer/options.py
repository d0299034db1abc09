"""The trainer's two groups of options."""

import os
from dataclasses import dataclass, field
from typing import Any


@dataclass
class KerasTrainerCheckpointOptions:
    """Where `KerasTrainer` saves the weights. Keras 3 adds `.weights.h5` to both paths.

    Args:
        checkpoint_dir: The folder. The trainer fills in `model_dir/ckpnt` on its own copy if this is
            `None`.
        best_checkpoint: The name of the weights with the lowest `val_loss` so far.
        latest_checkpoint: The name of the most recent weights. It must differ from `best_checkpoint`.

    Example:

    ```python
    options = KerasTrainerCheckpointOptions("weights", best_checkpoint="lowest_loss")
    KerasTrainer(strategy, model_dir="logs/run", checkpoint_options=options)
    ```
    """

    checkpoint_dir: str | os.PathLike[str] | None = None
    best_checkpoint: str = "best"
    latest_checkpoint: str = "latest"

    def best_checkpoint_filepath(self) -> str:
        return self._path(self.best_checkpoint)

    def latest_checkpoint_filepath(self) -> str:
        return self._path(self.latest_checkpoint)

    def _path(self, name: str) -> str:
        if self.checkpoint_dir is None:
            raise ValueError(
                "These options have no checkpoint_dir. Set it, or ask the trainer's `checkpoint_options`."
            )
        return os.path.join(self.checkpoint_dir, name)


@dataclass
class KerasTrainerOptions:
    """The less common settings of `KerasTrainer`.

    The first three are process-wide, and hold while `train` runs. A default changes no setting.

    Args:
        policy: The global mixed-precision policy, as a name or a policy object.
        soft_device_placement: Whether to switch soft device placement on.
        enable_check_numerics: Whether to raise at the first op that gives NaN or infinity.
        replay_data: As for `BackupAndRestore`.
        accept_changes: As for `BackupAndRestore`.

    Example:

    ```python
    options = KerasTrainerOptions(policy="mixed_float16")
    KerasTrainer(strategy, model_dir="logs/run", options=options)
    ```
    """

    policy: Any = None
    soft_device_placement: bool = False
    enable_check_numerics: bool = False
    replay_data: bool = field(default=True, kw_only=True)
    accept_changes: bool = field(default=False, kw_only=True)
