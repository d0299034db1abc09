"""Restores each library as soon as it is loaded, whoever loads it."""

import functools
import importlib
import importlib.util
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from ...internals.patching import Function, when_imported
from ...old_apis import aliases, behaviours, idioms
from ...old_apis.neighbours import CALLS, FORMER_MODULES, REMOVED, RENAMED, OldCall, idiom_of, lent_by_numpy
from ..release import had
from . import old_protobuf
from .restoring import add_names, for_old_code, grant, note, replace_function

# The module here that has the code for each library's removed names.
_HOMES = {
    "inspect": "python",
    "scipy": "old_scipy",
    "skimage": "old_skimage",
    "sklearn": "old_sklearn",
    "pandas": "old_pandas",
}
# What the tables cannot say. Each function gets the module.
_RESTORERS = {
    "random": "python:restore_random",
    "builtins": "python:restore_open",
    "multiprocessing": "python:restore_forking",
    "threading": "python:restore_threads",
    "xml.etree.ElementTree": "python:restore_elements",
    "numpy": "old_numpy:restore",
    "scipy.sparse": "old_scipy:restore_sparse",
    "tensorboard.summary": "old_tensorboard:restore",
    "h5py": "old_h5py:restore",
    "yaml": "old_yaml:restore",
    "PIL.Image": "old_pillow:restore_images",
    "PIL.ImageDraw": "old_pillow:restore_drawing",
    "PIL.ImageFont": "old_pillow:restore_fonts",
    "matplotlib.axis": "old_matplotlib:restore_ticks",
    "skimage.color": "old_skimage:restore_colors",
    "skimage.feature": "old_skimage:restore_features",
    "skimage.filters": "old_skimage:restore_filters",
    "skimage.io": "old_skimage:restore_saving",
    "skimage.transform": "old_skimage:restore_warps",
    "sklearn.base": "old_sklearn:restore_feature_names",
    "sklearn.linear_model": "sklearn_estimators:restore_logistic_regression",
    "sklearn.metrics": "old_sklearn:restore_metrics",
    "sklearn.model_selection": "old_sklearn:restore_folds",
    "sklearn.model_selection._search": "sklearn_estimators:restore_searches",
    "sklearn.model_selection._split": "old_sklearn:restore_counted_folds",
    "keras.wrappers.scikit_learn": "old_sklearn:tag_wrappers",
    "pandas": "old_pandas:restore",
}
# An import passes through these. So does one that an old pickle asks for.
_IMPORTERS = (
    "importlib.",
    "_frozen_importlib",
    "wrapt.",
    "pickle.",
    "joblib.",
    "compat_callbacks.legacy.hooks.",
    "compat_callbacks.legacy.launch.",
)


@functools.cache
def watch() -> None:
    sys.meta_path.append(_FormerModules())
    sys.meta_path.insert(sys.meta_path.index(PathFinder), old_protobuf.Finder())
    # The tables' forms come later and so go around these, which then see today's keywords only.
    for module, target in _RESTORERS.items():
        when_imported(module, functools.partial(_restore, target))
    for module, table in (("collections", aliases.COLLECTIONS_ALIASES), ("time", aliases.TIME_ALIASES)):
        add_names(importlib.import_module(module), idioms.PYTHON_ALIASES, table)
    for module in {dotted.rpartition(".")[0] for dotted in (*RENAMED, *REMOVED)} - FORMER_MODULES.keys():
        when_imported(module, _restore_names)
    when_imported("scipy", _restore_top_of_scipy)
    for parent in {module.rpartition(".")[0] for module in FORMER_MODULES}:
        when_imported(parent, _let_it_hold_modules)
    for dotted, call in CALLS.items():
        module, name = re.split(r"\.(?=[A-Z]|\w+$)", dotted, maxsplit=1)
        when_imported(module, functools.partial(_restore_call, name, call))


def _restore_top_of_scipy(scipy: ModuleType) -> None:
    numpys = (*dir(sys.modules["numpy"]), *aliases.NUMPY_ALIASES, *aliases.NUMPY_REMOVALS)
    lent = {name: target for name in numpys if (target := lent_by_numpy(f"scipy.{name}"))}
    # Importing `scipy.signal`, among others, loaded `misc` too.
    add_names(scipy, idiom_of("scipy"), {**lent, "misc": "scipy.misc"})


def _let_it_hold_modules(module: ModuleType) -> None:
    """Of some packages, SciPy has kept a single file."""
    vars(module).setdefault("__path__", [])


def _restore(target: str, module: ModuleType) -> None:
    pkgutil.resolve_name(f"{__package__}.{target}")(module)


def _old_names(module: str) -> dict[str, str]:
    """Where each of a module's old names is now."""
    home = f"{__package__}.{_HOMES.get(module.partition('.')[0])}"
    targets = {**RENAMED, **{dotted: f"{home}:{dotted.rpartition('.')[2]}" for dotted in REMOVED}}
    found = ((dotted.rpartition("."), target) for dotted, target in targets.items())
    return {name: target for (parent, _, name), target in found if parent == module}


def _restore_names(module: ModuleType) -> None:
    add_names(module, idiom_of(module.__name__), _old_names(module.__name__))


def _restore_call(name: str, call: OldCall, module: ModuleType) -> None:
    idiom, (first, _, method) = idiom_of(module.__name__), name.partition(".")
    own = int(first[0].isupper())  # `self`

    def translated(todays: Function, *args: Any, **kwargs: Any) -> Any:
        new_args, new_kwargs = _translate(call, todays, args[own:], kwargs)
        if len(new_args) != len(args) - own or new_kwargs.keys() != kwargs.keys():
            note(idiom)
        result = todays(*args[:own], *new_args, **new_kwargs)
        if own and not method:  # An estimator kept each argument as an attribute.
            vars(args[0]).update({key: kwargs[key] for key in call.dropped if key in kwargs})
        return result

    if own:
        for_old_code(getattr(module, first), method or "__init__")(translated)
    else:
        replace_function(module, name)(translated)


def _translate(
    call: OldCall, todays: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    given = dict(kwargs)
    if (kept := call.positions_kept) is not None and kept < len(args) <= len(call.names):
        given = dict(**dict(zip(call.names[kept:], args[kept:], strict=False)), **given)
        args = args[:kept]
    for name in [name for name in call.keywords & given.keys() if not _still_takes(todays, name)]:
        value = given.pop(name)
        if name in call.renamed:
            given[call.renamed[name]] = value
        elif name in call.switches:
            given.update(call.switches[name][value])
    if call.defaults and had(behaviours.NEIGHBOURS_OF_2019):
        given = {**{k: v for k, v in call.defaults.items() if k not in call.names[: len(args)]}, **given}
    return args, given


def _still_takes(function: Function, keyword: str) -> bool:
    """The installed release may be one that has the old keyword. A C function may have no signature."""
    is_compiled = inspect.isbuiltin(inspect.unwrap(function))
    return not is_compiled and keyword in inspect.signature(function).parameters


class _FormerModules(MetaPathFinder, Loader):
    """It is asked last, so a module that still exists is found first."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        successor = _successor(name)
        if successor is None or not grant(idiom_of(name), _IMPORTERS):
            return None
        return ModuleSpec(name, self, is_package=True, loader_state=successor)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        successor, own = importlib.import_module(module.__spec__.loader_state), _old_names(module.__name__)
        # The file may live on under a private name, with the helpers that its package does not show.
        twin = sys.modules.get(f"{successor.__name__}._{module.__name__.rpartition('.')[2].rstrip('_')}")

        def forwarded(name: str) -> Any:
            if name == "__all__":
                return [*own, *(found for found in dir(successor) if found[0] != "_")]
            if name in own:
                return pkgutil.resolve_name(own[name])
            return getattr(successor if hasattr(successor, name) or not twin else twin, name)

        vars(module)["__getattr__"] = forwarded


def _successor(name: str) -> str | None:
    if name in FORMER_MODULES:
        return FORMER_MODULES[name]
    # Whole packages were copied into `sklearn.externals`.
    inner = name.removeprefix("sklearn.externals.")
    is_copied = f"sklearn.externals.{inner.partition('.')[0]}" in FORMER_MODULES and inner != name
    return inner if is_copied and importlib.util.find_spec(inner) else None
