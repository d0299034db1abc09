"""What the judges find, and the names by which --allow accepts it."""

import difflib
import typing
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ...compare.facts import CauseKind, EntryKind, LedgerEntry, SeriesResult
from ...errors import BadInputError
from ...old_apis.idioms import IDIOMS, Idiom
from ...trials.scratch import NETWORK

LOADED_WEIGHTS, CHILD_PROCESSES, LONE_AVERAGES = "loaded-weights", "child-processes", "lone-averages"
# In the order in which one causes the next, within a step.
KINDS: dict[str, CauseKind] = {
    "shapes": "setup",
    LOADED_WEIGHTS: "setup",
    "initializers": "setup",
    "steps": "ending",
    "shuffling": "setup",
    "batches": "batch",
    "outputs": "output",
    "loss": "loss",
    "noise": "setup",
    "updates": "update",
    "metrics": "ending",
    "predictions": "ending",
    "callbacks": "ending",
    "logs": "ending",
    "values": "ending",
    "prints": "ending",
    "files": "ending",
    "ending": "ending",
}


@dataclass(frozen=True)
class Difference:
    kind: str
    step: int | None
    place: str
    detail: str
    series: SeriesResult
    # The idioms that can cause it, and by whose names --allow accepts it.
    idioms: tuple[Idiom, ...] = ()
    # For an update: the number of A's weight.
    weight: int | None = None
    entry: LedgerEntry | None = None

    @property
    def rank(self) -> tuple[float, int]:
        is_late = self.step is None and KINDS[self.kind] == "ending"
        return float("inf") if is_late else -1 if self.step is None else self.step, list(KINDS).index(
            self.kind
        )

    def allowed_by(self, names: Iterable[str]) -> str | None:
        if self.entry:
            return name_allowing(self.entry, names)
        own = {self.kind, *(idiom.name for idiom in self.idioms)}
        return next((name for name in names if name in own), None)


def name_allowing(entry: LedgerEntry, names: Iterable[str]) -> str | None:
    def allows(name: str) -> bool:
        kind, _, pattern = name.partition(":")
        is_named = not pattern or pattern == entry.name or fnmatchcase(entry.name, pattern)
        return name == entry._narrow_kind or (kind == entry.kind and is_named)

    return next(filter(allows, names), None)


@dataclass
class Findings:
    differences: list[Difference] = field(default_factory=list)
    # The series that show no difference.
    series: list[SeriesResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Why agreement would prove nothing.
    doubts: list[str] = field(default_factory=list)
    ledger: list[LedgerEntry] = field(default_factory=list)

    def differs(self, kind: str, place: str, detail: str, *idioms: Idiom, step: int | None = None) -> None:
        """A difference that has no curve."""
        series = SeriesResult(place, "other", "differs", place, place, note=detail)
        self.differences.append(Difference(kind, step, place, detail, series, idioms))


def check_allowed(names: Iterable[str]) -> None:
    kinds = [kind for kind in (*KINDS, CHILD_PROCESSES, LONE_AVERAGES, NETWORK) if kind != "shapes"]
    for name in names:
        is_entry = name.partition(":")[0] in typing.get_args(EntryKind) and not name.endswith(":")
        if name not in kinds and name not in IDIOMS and not is_entry:
            near = difflib.get_close_matches(name, [*kinds, *IDIOMS], n=1)
            guess = f" Did you mean {near[0]}?" if near else ""
            raise BadInputError(f"--allow takes an idiom or one of {', '.join(kinds)}; got {name!r}.{guess}")
