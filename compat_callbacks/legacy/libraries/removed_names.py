"""Names that NumPy and Python have removed. Only the user's code sees them: libraries test for them."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from ...internals.frames import called_by_user
from ...old_apis import aliases, idioms
from .. import notice
from ..process.facade import link


def _numpy(name: str) -> Any:
    return pkgutil.resolve_name(f"numpy:{name}")


_NUMPY_REMOVALS: dict[str, Any] = {
    "NINF": float("-inf"),
    "NZERO": -0.0,
    "PZERO": 0.0,
    "asfarray": lambda a, dtype=float: _numpy("asarray")(
        a, dtype if _numpy("dtype")(dtype).kind in "fc" else float
    ),
    "asscalar": lambda a: a.item(),
    "in1d": lambda ar1, ar2, *args, **kwargs: _numpy("isin")(ar1, ar2, *args, **kwargs).ravel(),
    "msort": lambda a: _numpy("sort")(a, axis=0),
}
_TABLES = {
    "numpy": (aliases.NUMPY_ALIASES, _NUMPY_REMOVALS, idioms.NUMPY_ALIASES),
    "collections": (aliases.COLLECTIONS_ALIASES, {}, idioms.PYTHON_ALIASES),
    "time": (aliases.TIME_ALIASES, {}, idioms.PYTHON_ALIASES),
}
MODULES = frozenset(_TABLES)
_restored: set[str] = set()


def restore(module_name: str) -> None:
    if module_name in _restored:
        return
    module = importlib.import_module(module_name)
    _restored.add(module_name)
    renamed, rewritten, idiom = _TABLES[module_name]
    original: Callable[[str], Any] | None = vars(module).get("__getattr__")

    def old_attribute(name: str) -> Any:
        if (name in renamed or name in rewritten) and called_by_user():
            notice.record(idiom)
            return rewritten[name] if name in rewritten else link(renamed[name])()
        if original:
            return original(name)
        raise AttributeError(f"module {module_name!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = old_attribute
