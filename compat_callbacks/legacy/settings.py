"""What the user asked of `run` or `enable`, for this process and its children."""

import dataclasses
import json
import os
from dataclasses import dataclass

from ..dating.release import Release
from ..old_apis.versions import TENSORFLOW_VERSION

MODES = ("graph", "eager")
ENVIRONMENT_VARIABLE = "COMPAT_CALLBACKS_RUN"


class _Unchosen(str):
    """The released default of `mode`, told apart from a choice, which TensorFlow 2 does not overrule."""


DEFAULT_MODE: str = _Unchosen("graph")


@dataclass(frozen=True)
class Settings:
    mode: str = "graph"
    log_dir: str | None = None
    include: tuple[str, ...] = ()
    release: Release = dataclasses.field(default_factory=Release)
    migrator: str = ""  # `module:function`, which gives the `eager` migration of a file and its imports
    migrated: str = ""  # the script, if this process runs its migration

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"mode must be 'graph' or 'eager', not {self.mode!r}")
        if self.mode is DEFAULT_MODE and not self.release.is_version_1:
            object.__setattr__(self, "mode", "eager")

    @property
    def keras(self) -> str | None:
        return self.release.keras

    @property
    def tensorflow(self) -> str:
        """Standalone Keras runs on TensorFlow 1 here, also where it was written for 2."""
        is_moved = self.keras and self.release.tensorflow.startswith("2.")
        return TENSORFLOW_VERSION if is_moved else self.release.tensorflow

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Settings":
        fields = json.loads(text)
        release = Release(**{**fields["release"], "evidence": tuple(fields["release"]["evidence"])})
        return cls(**{**fields, "include": tuple(fields["include"]), "release": release})


current = Settings()


def use(settings: Settings) -> None:
    global current
    current = settings
    os.environ[ENVIRONMENT_VARIABLE] = settings.to_json()
