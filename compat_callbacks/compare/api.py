"""The public function. The machinery is imported on use, which keeps the commands' --help instant."""

import os
from collections.abc import Iterable, Mapping

from .result import Comparison
from .settings import DEFAULT_ATOL, DEFAULT_RTOL, Settings


def compare_logs(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
    strict: bool = False,
    mapping: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
) -> Comparison:
    """Compare two log folders or event files, in any of the three dialects.

    Two numbers agree if they are within `atol + rtol * the larger magnitude`. `strict` makes series and
    points on one side only a failure. `mapping` pairs a series, layer or run of `a` with one of `b`, and
    `ignore` holds shell-style patterns of series to leave out.

    Raises `BadInputError` if a log cannot be read or an argument makes no sense.
    """
    from .comparison import compare

    patterns = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    return compare(a, b, Settings(rtol, atol, strict, dict(mapping or {}), patterns))
