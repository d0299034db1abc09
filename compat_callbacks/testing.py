"""Assertions for your own tests."""

import os
from collections.abc import Iterable, Mapping

from .compare import Comparison, compare_logs
from .compare.settings import DEFAULT_ATOL, DEFAULT_RTOL

__all__ = ["assert_logs_match"]


def assert_logs_match(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
    strict: bool = False,
    partial: bool = False,
    mapping: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
) -> Comparison:
    """Raise `AssertionError`, with the report as the message, unless the logs agree.

    Args:
        a: The first log folder or event file.
        b: The second.
        rtol: The relative tolerance. Two numbers agree if they are within `atol + rtol * the larger
            magnitude`.
        atol: The absolute tolerance.
        strict: Whether all series and points on one side only are a failure, histograms and batches too.
        partial: Whether to accept that one log lacks epochs, runs or scalars of the other.
        mapping: Pairs the name of a series, layer or run of `a` with one of `b`.
        ignore: Shell-style patterns of series to leave out.

    Returns:
        The `Comparison`.

    Raises:
        BadInputError: If a log cannot be read or an argument makes no sense.

    Example:

    ```python
    def test_training_is_unchanged(tmp_path):
        train(log_dir=tmp_path)
        assert_logs_match("tests/reference_logs", tmp_path)
    ```
    """
    __tracebackhide__ = True
    comparison = compare_logs(
        a, b, rtol=rtol, atol=atol, strict=strict, partial=partial, mapping=mapping, ignore=ignore
    )
    if not comparison.ok:
        raise AssertionError(str(comparison))
    return comparison
