"""Imports the Python files of 1.15's `tf.contrib` from the cache, under their own names.

Pickles hold those names, and AutoGraph leaves code under `tensorflow` alone.
"""

import functools
import importlib
import sys
import warnings
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ....old_apis import idioms
from ....old_apis.packages import CONTRIB, CONTRIB_ESTIMATOR
from ....old_apis.recorded import below
from ...errors import explain
from ...hooks import fetching
from ...libraries.old_protobuf import define_messages
from ..estimator import release

ROOT = "tensorflow.contrib"
ESTIMATOR_ROOT = f"{release.NAME}.contrib"
# `tf.contrib.distributions` builds on it, and TensorFlow has dropped it.
_BORROWED = "tensorflow.python.ops.distributions.transformed_distribution"
# Their `__init__` imports everything below them, with much that cannot work.
_LEFT_EMPTY = (ROOT, f"{ROOT}.saved_model", f"{ROOT}.saved_model.python.saved_model", f"{ROOT}.tpu")


class _Loader(SourceFileLoader):
    def source_to_code(self, *args: Any, **kwargs: Any) -> CodeType:  # type: ignore[override]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)  # about escapes in its docstrings
            warnings.simplefilter("ignore", DeprecationWarning)
            return super().source_to_code(*args, **kwargs)

    def exec_module(self, module: ModuleType) -> None:
        from . import generated, repairs

        if self.name in _LEFT_EMPTY:
            return
        if self.name.endswith("_pb2"):
            define_messages(module, Path(self.path).read_text("utf-8"))
        elif self.name.rpartition(".")[2].startswith("gen_"):
            generated.define_ops(module, Path(self.path).read_text("utf-8"))
        else:
            super().exec_module(module)
        repairs.repair(module, self.name.removeprefix(f"{ROOT}."))


def _file(name: str) -> Path | None:
    if below(name, ROOT) is not None or name == _BORROWED:
        folder, name = fetching.folder(CONTRIB), name.replace("tensorflow", "tensorflow_core", 1)
    elif below(name, ESTIMATOR_ROOT) is not None:
        folder = fetching.folder(CONTRIB_ESTIMATOR)
    else:
        return None
    stem = folder.joinpath(*name.split("."))
    # By the listing, since `rnn.RNN` must not find `rnn.py` where the file system ignores case.
    files = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((file for file in files if file in _files_in(folder)), None)


@functools.cache
def _files_in(folder: Path) -> frozenset[Path]:
    return frozenset(folder.rglob("*.py"))


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        file = None if name == _BORROWED and PathFinder.find_spec(name, path) else _file(name)
        return spec_from_file_location(name, file, loader=_Loader(name, str(file))) if file else None


@functools.cache
def _install() -> None:
    from . import repairs

    repairs.protect_tensorflow()
    sys.meta_path.insert(0, _Finder())


@functools.cache
def prepare() -> None:
    """Fetches contrib if need be, and lets it be imported."""
    fetching.folder(CONTRIB)
    _install()
    # By hand: an import would put `contrib` on the real `tensorflow`, where libraries take it for version 1.
    spec = _Finder().find_spec(ROOT)
    assert spec
    sys.modules.setdefault(ROOT, module_from_spec(spec))


def load_estimator() -> ModuleType:
    _install()
    return load(f"{ESTIMATOR_ROOT}.estimator")


def exists(name: str) -> bool:
    return _file(name) is not None


def load(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except (AttributeError, TypeError) as error:
        problem = f"`{name}` does not load on TensorFlow {sys.modules['tensorflow'].__version__} ({error})"
        raise ImportError(explain(problem, "Port the code that uses it.", idioms.TF_CONTRIB)) from error
