"""Makes `tensorflow_estimator` importable after TensorFlow 2.15, the last to bring it."""

import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from ....old_apis.packages import ESTIMATOR
from ...hooks import fetching

NAME = "tensorflow_estimator"


class _Finder(MetaPathFinder):
    """It goes before an installed copy, which can only be left over from an older TensorFlow."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != NAME:
            return None
        home = fetching.folder(ESTIMATOR)
        _let_it_export()
        return PathFinder.find_spec(name, [str(home)])


def _let_it_export() -> None:
    """Its decorators file each public name under an API that TensorFlow 2.16 dropped."""
    from tensorflow.python.util import tf_export

    tf_export.ESTIMATOR_API_NAME = "estimator"
    for table, suffix in ((tf_export.API_ATTRS, ""), (tf_export.API_ATTRS_V1, "_v1")):
        row = type(table[tf_export.TENSORFLOW_API_NAME])
        table.setdefault(
            "estimator", row(f"_estimator_api_names{suffix}", f"_estimator_api_constants{suffix}")
        )


def offer() -> None:
    if not sys.modules["tensorflow"].__version__.startswith("2.15."):
        sys.meta_path.insert(0, _Finder())
