from dataclasses import dataclass
from typing import Literal

Step = Literal["compat", "eager", "keras3"]
STEPS: tuple[Step, ...] = ("compat", "eager", "keras3")


@dataclass(frozen=True)
class Idiom:
    """An old habit that breaks today, under the one name that `run`, `check` and the guide share."""

    name: str
    step: Step  # the first migration step at which it matters
    silent: bool  # it changes results instead of raising
    summary: str

    @property
    def page(self) -> str:
        return f"migration_guide/idioms.md#{self.name}"
