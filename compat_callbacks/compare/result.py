"""What a comparison found."""

import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ..summaries.decoding import Kind
    from .evidence import Evidence

Verdict = Literal["agree", "differ", "nothing in common"]
# In the order in which reports list them.
Status = Literal["differs", "ambiguous", "not comparable", "only in A", "only in B", "agrees"]


@dataclass(frozen=True)
class Divergence:
    """The first point at which a series differs. `step` counts `unit`s, on the axis that both sides share."""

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
class SeriesResult:
    """One series. `name` says what it means; `name_a` and `name_b` are its run and tag in each log."""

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

    @property
    def is_one_sided(self) -> bool:
        unpaired = self.status in ("only in A", "only in B", "ambiguous")
        return unpaired or bool(self.points_only_in_a or self.points_only_in_b)


@dataclass(frozen=True)
class Comparison:
    """The verdict and its grounds. `series` has the failures first, the earliest of them at the top."""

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

    @property
    def ok(self) -> bool:
        return self.verdict == "agree"

    def __bool__(self) -> bool:
        # Otherwise `assert compare_logs(a, b)` would pass whatever the verdict.
        return self.ok

    def __str__(self) -> str:
        from .report.terminal import as_text

        return as_text(self)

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
