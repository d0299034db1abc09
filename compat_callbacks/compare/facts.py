"""What a comparison found, as plain data for the reports."""

import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ..summaries.decoding import Kind
    from .evidence import Evidence

Verdict = Literal["agree", "differ", "nothing in common"]
# In the order in which reports list them.
Status = Literal["differs", "ambiguous", "not comparable", "only in A", "only in B", "agrees"]
CauseKind = Literal["setup", "batch", "output", "loss", "update", "ending"]
EntryKind = Literal["values", "prints", "files", "ending"]
# In the order in which reports list them.
EntryStatus = Literal["differs", "not compared", "allowed", "matched"]


@dataclass(frozen=True)
class Divergence:
    """The first point at which a series differs.

    Args:
        series: The name of the series.
        unit: What `step` counts: `"epoch"`, `"batch"` or `"step"`.
        step: The point's place on the axis that both sides share.
        step_a: Its step as written in the first log.
        step_b: Its step as written in the second.
        quantity: What differs, such as `"value"` or `"maximum"`.
        a: That quantity in the first log.
        b: That quantity in the second.
        relative_difference: How far apart they are, as a fraction.

    Example:

    ```python
    divergence = compare_logs("logs/old", "logs/new").first_divergence
    if divergence is not None:
        print(divergence.series, divergence.unit, divergence.step)
    ```
    """

    series: str
    unit: str
    step: int
    step_a: int
    step_b: int
    quantity: str
    a: float
    b: float
    relative_difference: float

    def __str__(self) -> str:
        place = f"{self.unit} {self.step}"
        if not self.step == self.step_a == self.step_b:
            place += f" (step {self.step_a} in A, {self.step_b} in B)"
        quantity = "" if self.quantity == "value" else f"{self.quantity} is "
        amount = f", {percent(self.relative_difference)} apart" if self.relative_difference < math.inf else ""
        return f"{self.series} at {place}: {quantity}{self.a:.7g} in A, {self.b:.7g} in B{amount}"


@dataclass(frozen=True)
class Cause:
    """What differed first between two trainings that `ab` watched.

    Args:
        kind: `"setup"` before training, then within a step the `"batch"`, a layer's `"output"`, the
            `"loss"` or a weight's `"update"`, or the `"ending"`.
        step: The training step, counted from 0, or `None` if the cause belongs to none.
        place: The layer, weight, input or setting that differed.
        detail: How it differed, in words.
        idiom: The name of the old idiom that is likely behind it, for `compat-callbacks explain`, or `None`.
        series: The name of the series that shows it, or `None`.
        line_a: Where to look in A, such as `"old.py:31"`, or `None`.
        line_b: The same in B.
        advice: What to do next, in words.

    Example:

    ```python
    if comparison.cause is not None:
        print(comparison.cause.kind, comparison.cause.step, comparison.cause.place)
    ```
    """

    kind: CauseKind
    step: int | None = None
    place: str = ""
    detail: str = ""
    idiom: str | None = None
    series: str | None = None
    line_a: str | None = None
    line_b: str | None = None
    advice: str = ""

    def __str__(self) -> str:
        if self.kind in ("setup", "ending"):
            subject = f"a difference in {self.place or 'the ' + self.kind}"
        else:
            subject = f"the {self.kind}{' of ' if self.place else ''}{self.place} differs first"
        when = "" if self.step is None else f", at batch {self.step:,}"
        return subject + when + (f": {self.detail.removesuffix('.')}" if self.detail else "")


@dataclass(frozen=True)
class SeriesResult:
    """What a comparison found for one series.

    Args:
        name: What the series means, whatever its tags are.
        kind: `"scalar"`, `"histogram"`, `"image"`, `"graph"`, `"projector"` or `"other"`.
        status: `"agrees"`, `"differs"`, `"only in A"`, `"only in B"`, `"ambiguous"` or `"not comparable"`.
        name_a: Its run and tag in the first log, or `None`.
        name_b: Its run and tag in the second, or `None`.
        layer: The layer that it belongs to, or `None`.
        points_compared: How many points were compared.
        points_differing: How many of them are outside the tolerance.
        points_only_in_a: How many points only the first log has.
        points_only_in_b: How many only the second has.
        largest_relative_difference: The largest among the compared points, as a fraction.
        first_divergence: Its first `Divergence`, or `None`.
        note: A remark, such as why it is not comparable.

    Example:

    ```python
    for series in compare_logs("logs/old", "logs/new").series:
        print(series.name, series.status)
    ```
    """

    name: str
    kind: "Kind"
    status: Status
    name_a: str | None = None
    name_b: str | None = None
    layer: str | None = None
    points_compared: int = 0
    points_differing: int = 0
    points_only_in_a: int = 0
    points_only_in_b: int = 0
    largest_relative_difference: float = 0.0
    first_divergence: Divergence | None = None
    note: str = ""
    _evidence: "Evidence | None" = field(default=None, repr=False, compare=False)
    # Whether a log of the same training would hold all of it, whatever its dialect and its intervals.
    _is_expected: bool = field(default=False, repr=False, compare=False)

    @property
    def is_one_sided(self) -> bool:
        unpaired = self.status in ("only in A", "only in B", "ambiguous")
        return unpaired or bool(self.points_only_in_a or self.points_only_in_b)


@dataclass(frozen=True)
class LedgerEntry:
    """Something that left a script that `ab` watched, and what became of it on the other side.

    Args:
        kind: `"values"` that TensorFlow gave the script, what it `"prints"`, the `"files"` that it wrote, or
            its `"ending"`.
        name: The file, or the line that got the values or printed. `--allow KIND:NAME` accepts the entry.
        status: `"matched"`, `"differs"`, `"not compared"` or `"allowed"`.
        detail: What was compared, how it differs or why it was not compared, in words.
        count: How many calls, lines or arrays the entry stands for.
        step: How many training steps came before it, or before its first difference, or `None`.
        line_a: Where it comes from in A, such as `"old.py:31"`, or `None`.
        line_b: The same in B.

    Example:

    ```python
    for entry in comparison.ledger:
        print(entry.status, entry.kind, entry.name)
    ```
    """

    kind: EntryKind
    name: str
    status: EntryStatus
    detail: str = ""
    count: int = 1
    step: int | None = None
    line_a: str | None = None
    line_b: str | None = None
    # Its numbers on both sides, for a chart.
    _series: SeriesResult | None = field(default=None, repr=False, compare=False)
    # A narrower name than its kind, by which --allow accepts it too.
    _narrow_kind: str | None = field(default=None, repr=False, compare=False)
    # What a line gets, such as "the result of `predict`".
    _subject: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True)
class Facts:
    """All of a `Comparison` but its printed form."""

    verdict: Verdict
    summary: str
    first_divergence: Divergence | None
    first_layer: str | None
    a: str
    b: str
    rtol: float
    atol: float
    strict: bool
    notes: tuple[str, ...]
    series: tuple[SeriesResult, ...]
    cause: Cause | None = None
    seconds_per_step_a: float | None = None
    seconds_per_step_b: float | None = None
    overlap: str | None = None
    ledger: tuple[LedgerEntry, ...] = ()

    @property
    def ok(self) -> bool:
        return self.verdict == "agree"

    def __bool__(self) -> bool:
        # Otherwise `assert compare_logs(a, b)` would pass whatever the verdict.
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        """What --json prints. JSON has no NaN or infinity, so those become "nan", "inf" and "-inf"."""
        return _plain(self)


def percent(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"


def _plain(item: Any) -> Any:
    if is_dataclass(item):
        return {f.name: _plain(getattr(item, f.name)) for f in fields(item) if not f.name.startswith("_")}
    if isinstance(item, tuple):
        return [_plain(part) for part in item]
    if isinstance(item, float) and not math.isfinite(item):
        return str(item)
    return item
