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
    mapping: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
) -> Comparison:
    """Fail, with the report as the message, unless the logs agree. The arguments are `compare_logs`'s."""
    __tracebackhide__ = True
    comparison = compare_logs(a, b, rtol=rtol, atol=atol, strict=strict, mapping=mapping, ignore=ignore)
    if not comparison.ok:
        raise AssertionError(str(comparison))
    return comparison
