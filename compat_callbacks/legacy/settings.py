"""What the user asked of `run` or `enable`, for this process and its children."""

import dataclasses
import json
from dataclasses import dataclass

MODES = ("graph", "eager")
ENVIRONMENT_VARIABLE = "COMPAT_CALLBACKS_RUN"


@dataclass(frozen=True)
class Settings:
    mode: str = "graph"
    log_dir: str | None = None
    include: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"mode must be 'graph' or 'eager', not {self.mode!r}")
        for package in self.include:
            if not all(part.isidentifier() for part in package.split(".")):
                raise ValueError(f"{package!r} is not a name that can be imported")

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Settings":
        fields = json.loads(text)
        return cls(fields["mode"], fields["log_dir"], tuple(fields["include"]))


current = Settings()
