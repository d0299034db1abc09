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
    partial: bool = False,
    mapping: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
) -> Comparison:
    """Compare two log folders or event files, in any of the three dialects.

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
        A `Comparison`, which is true if the logs agree.

    Raises:
        BadInputError: If a log cannot be read or an argument makes no sense.

    Example:

    ```python
    result = compare_logs("logs/old", "logs/new", ignore=["*_grad"], mapping={"fc1": "hidden"})
    if not result.ok:
        print(result.first_divergence)
    ```
    """
    from .comparison import compare

    patterns = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    return compare(a, b, Settings(rtol, atol, strict, dict(mapping or {}), patterns, partial))
