"""Series that were measured and judged elsewhere, as by `ab`, in the form that the reports show."""

import numpy as np
from numpy.typing import ArrayLike

from .evidence import Evidence
from .facts import SeriesResult
from .judging.findings import details_of
from .judging.outcome import relative_difference


def measured_series(
    name: str,
    steps: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    *,
    differs: ArrayLike,
    errors: ArrayLike | None = None,
    tolerance: float | None = None,
    quantity: str = "value",
    unit: str = "batch",
    layer: str | None = None,
    note: str = "",
) -> SeriesResult:
    """Each array has an entry for each of `steps`, of which there is at least one.

    `a` and `b` are each side's `quantity`, such as "size of the update". The series differs if any of
    `differs` is true. `errors` are fractions, by default those between `a` and `b`; the chart shades
    them up to `tolerance`, by default the comparison's `rtol`.
    """
    in_a, in_b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    gaps = relative_difference(in_a, in_b) if errors is None else np.asarray(errors, np.float64)
    evidence = Evidence(
        unit,
        np.asarray(steps, np.int64),
        in_a,
        in_b,
        np.where(np.isnan(gaps), np.inf, gaps),
        np.asarray(differs, bool),
        quantity=quantity,
        tolerance=tolerance,
    )
    details = details_of(name, evidence, evidence.steps, evidence.steps, [quantity] * len(in_a))
    return SeriesResult(name, "scalar", name_a=name, name_b=name, layer=layer, note=note, **details)
