"""NumPy 1.18."""

import numpy as np

from ...old_apis import aliases, idioms
from .restoring import add_names, grant, set_member

_REMOVALS = {
    "NINF": float("-inf"),
    "NZERO": -0.0,
    "PZERO": 0.0,
    "asfarray": lambda a, dtype=float: np.asarray(a, dtype if np.dtype(dtype).kind in "fc" else float),
    "asscalar": lambda a: a.item(),
    "in1d": lambda ar1, ar2, *args, **kwargs: np.isin(ar1, ar2, *args, **kwargs).ravel(),
    "msort": lambda a: np.sort(a, axis=0),
}


def restore() -> None:
    add_names(np, idioms.NUMPY_ALIASES, {**aliases.NUMPY_ALIASES, **_REMOVALS})
    _restore_truth()


def _restore_truth() -> None:
    """NumPy 2.2 refuses the truth of an empty array, which was false."""
    todays = np.ndarray.__bool__

    def __bool__(array: np.ndarray) -> bool:
        return False if array.size == 0 and grant(idioms.NUMPY_ALIASES) else todays(array)

    set_member(np.ndarray, "__bool__", __bool__)
