"""The result that users get: the facts, which print as their report."""

from dataclasses import dataclass

from .facts import Facts


@dataclass(frozen=True)
class Comparison(Facts):
    """The verdict of `compare_logs`, and its grounds.

    It is true if `ok` is. `str()` gives the report, and `to_dict()` the JSON.

    Args:
        verdict: `"agree"`, `"differ"` or `"nothing in common"`.
        summary: The verdict in words.
        first_divergence: The `Divergence` that is earliest in training, or `None`.
        first_layer: The first layer to move, or `None`.
        a: The name of the first log.
        b: The name of the second.
        rtol: The relative tolerance that was used.
        atol: The absolute tolerance that was used.
        strict: Whether series and points on one side only counted as a failure.
        notes: Remarks on the comparison as a whole.
        series: A `SeriesResult` for each series. The failures come first, the earliest of them at the top.
        cause: The `Cause` of the difference, or `None`. Only `ab` can tell it.
        seconds_per_step_a: How long a training step took in A, or `None`. Only `ab` measures it.
        seconds_per_step_b: The same for B.
        overlap: The part of the training that both logs hold, such as `"the first 1 of 100 epochs"`, or
            `None` if that is all of it.
        ledger: A `LedgerEntry` for all that left the scripts. Only `ab` keeps one.

    Example:

    ```python
    comparison = compare_logs("logs/old", "logs/new")
    print(comparison.verdict, comparison.first_layer)
    ```
    """

    def __str__(self) -> str:
        # Only printing pays for importing rich.
        from .report.terminal import as_text

        return as_text(self)
