"""What the user asked of `run` or `enable`, for this process and its children."""

import dataclasses
import json
import os
from dataclasses import dataclass

from ..old_apis import pins, tensorflow_pins
from ..old_apis.packages import KERAS_VERSIONS
from ..old_apis.versions import KERAS_VERSION, TENSORFLOW_VERSION

MODES = ("graph", "eager")
ENVIRONMENT_VARIABLE = "COMPAT_CALLBACKS_RUN"
_NO_IMITATION = (
    "The imitation of Keras is gone. Leave the option out to get the real Keras, or name a release up to "
    "2.3.1. For a script that uses later names, give `--tensorflow 2.4` or later."
)


class _Unchosen(str):
    """The released default of `mode`, told apart from a choice, which TensorFlow 2 does not overrule."""


DEFAULT_MODE: str = _Unchosen("graph")


@dataclass(frozen=True)
class Settings:
    mode: str = "graph"
    log_dir: str | None = None
    include: tuple[str, ...] = ()
    keras: str = KERAS_VERSION
    keras_reason: str = "the default"
    keras_was_asked_for: bool = False
    tensorflow: str = TENSORFLOW_VERSION
    tensorflow_reason: str = tensorflow_pins.DEFAULT_REASON
    keras_refusal: str = ""  # for a script that imports `keras`
    migrator: str = ""  # `module:function`, which gives the `eager` migration of a file and its imports
    migrated: str = ""  # the script, if this process runs its migration

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"mode must be 'graph' or 'eager', not {self.mode!r}")
        for package in self.include:
            if not all(part.isidentifier() for part in package.split(".")):
                raise ValueError(f"{package!r} is not a name that can be imported")

    def with_versions(
        self, tensorflow: str | None, keras: str | None, script: str | os.PathLike[str]
    ) -> "Settings":
        """These settings, with the releases that were asked for, or else those that the project pins."""
        if keras == "imitation":
            raise ValueError(_NO_IMITATION)
        version, reason = tensorflow_pins.tensorflow_for(script, tensorflow)
        chosen = dataclasses.replace(self, tensorflow=version, tensorflow_reason=reason)
        if version.startswith("1."):
            return chosen.with_keras(keras, script)
        if keras and tensorflow:
            raise ValueError(f"With TensorFlow {tensorflow}, `keras` is its own, so no other can be chosen.")
        if keras:
            return self.with_keras(keras, script)
        return dataclasses.replace(chosen, mode="eager" if self.mode is DEFAULT_MODE else self.mode)

    def with_keras(self, asked: str | None, script: str | os.PathLike[str]) -> "Settings":
        """These settings, with the Keras that was asked for, or else the one that the project pins."""
        if asked not in (None, *KERAS_VERSIONS):
            raise ValueError(f"keras must be one of {', '.join(KERAS_VERSIONS)}, not {asked!r}")
        if self.mode == "eager" and asked not in (None, KERAS_VERSION):
            raise ValueError(
                f"Keras {asked} runs in graph mode only. Eager mode migrates from {KERAS_VERSION}."
            )
        choice = pins.keras_for(script, asked)
        return dataclasses.replace(
            self,
            keras=choice.version,
            keras_reason=choice.reason,
            keras_was_asked_for=bool(asked),
            keras_refusal=choice.refusal,
        )

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Settings":
        fields = json.loads(text)
        return cls(**{**fields, "include": tuple(fields["include"])})


current = Settings()


def use(settings: Settings) -> None:
    global current
    current = settings
    os.environ[ENVIRONMENT_VARIABLE] = settings.to_json()
