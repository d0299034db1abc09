"""What each job of `convert` gets and gives."""

import enum
from dataclasses import dataclass, field
from pathlib import Path

# How the names of our temporary folders begin.
TEMPORARY = "compat-callbacks-convert-"


@dataclass(frozen=True)
class Request:
    """The command's arguments."""

    old: Path
    new: Path
    force: bool
    inputs: Path | None
    original: bool
    to: str | None
    weights: Path | None
    custom_objects: str | None
    old_custom_objects: str | None
    no_compile: bool
    predict_only: bool
    trust: bool
    module: bool
    unguarded: bool
    input: list[str] | None
    output: list[str] | None
    map: list[str] | None


class Verdict(enum.Enum):
    SAME = "SAME"
    DIFFERENT = "DIFFERENT"
    UNCHECKED = "NOT CHECKED"


@dataclass(frozen=True)
class Gap:
    """A reason why the verdict cannot be SAME, whatever the check measures."""

    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    summary: str
    notes: list[str] = field(default_factory=list)


def first_line(error: BaseException, longest: int = 300) -> str:
    """The gist of a library's error. Keras puts a line about the layer before the cause."""
    lines = [line.strip() for line in str(error).replace("\x1b[1m", "").replace("\x1b[0m", "").splitlines()]
    causes = [
        line for line in lines if line and not line.startswith(("Exception encountered", "in user code"))
    ]
    return f"{type(error).__name__}: {' '.join(causes[:1])[:longest]}"
