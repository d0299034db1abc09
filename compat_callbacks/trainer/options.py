"""The trainer's two groups of options."""

import os
from dataclasses import dataclass, field
from typing import Any


@dataclass
class KerasTrainerCheckpointOptions:
    """Where the weights go. Keras 3 adds `.weights.h5` to both paths."""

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
    """The first three are process-wide, and hold while `train` runs. A default changes no setting."""

    policy: Any = None
    soft_device_placement: bool = False
    enable_check_numerics: bool = False
    replay_data: bool = field(default=True, kw_only=True)
