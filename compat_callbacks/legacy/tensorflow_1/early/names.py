"""Puts the early names into the `tensorflow` that old code imports."""

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ....internals.frames import is_old, stack
from ....old_apis import behaviours, early, idioms
from ....old_apis.recorded import below, join
from ... import settings
from ...hooks import notice
from ...hooks.facade import OURS, is_star_import, link
from ...libraries.restoring import add_lazy_names
from ...release import had

_FUNCTIONS = f"{__package__}.functions"
Importer = Callable[[str], ModuleType]


def links(module: str, importer: Importer) -> dict[str, Callable[[], Any]]:
    """The module's early names, and the early forms of its others. `importer` gives old modules."""
    found: dict[str, Callable[[], Any]] = {}
    if had(behaviours.BEFORE_1_0):
        for path in (*early.CALLS, *early.FILLING_INITIALIZERS):
            found[path] = functools.partial(_old_form, path)
        found["reverse"] = link(f"{_FUNCTIONS}:reverse")
    elif settings.current.release.had(behaviours.TENSORFLOW_1):
        found = {path: functools.partial(_by_keyword_only, path) for path in early.BY_KEYWORD_ONLY}
    for path in (*early.RENAMED, *early.REMOVED):
        if had(early.had_by(path)):
            found[path] = functools.partial(_gone, path, importer)
    if had(behaviours.ARGPARSE_FLAGS):
        found["app.run"] = link(f"{__package__}.flags:run")
    parent = below(module, "tensorflow")
    return {path.rpartition(".")[2]: get for path, get in found.items() if path.rpartition(".")[0] == parent}


def add_to_source_tree(importer: Importer) -> None:
    """The modules below `tensorflow.python` are the real ones."""
    paths = (path for path in (*early.RENAMED, *early.REMOVED) if path.startswith("python."))
    for parent in {path.rpartition(".")[0] for path in paths if had(early.had_by(path))}:
        name = join("tensorflow", parent)
        add_lazy_names(importlib.import_module(name), idioms.EARLY_NAMES, links(name, importer))


def _gone(path: str, importer: Importer) -> Any:
    asker = next(frame for frame in stack() if not str(frame.f_globals.get("__name__")).startswith(OURS))
    if is_old(asker.f_globals) and not is_star_import(asker):
        notice.record(idioms.EARLY_NAMES)
    if path in early.REMOVED:
        return link(f"{_FUNCTIONS}:{path.rpartition('.')[2]}")()
    if path in early.CALLS:
        return _old_form(path)
    module, _, name = join("tensorflow", early.RENAMED[path]).rpartition(".")
    return getattr(importer(module), name)


@functools.cache
def _old_form(path: str) -> Any:
    from . import functions

    todays = link(f"tensorflow.compat.v1:{early.RENAMED.get(path, path)}")()
    if fill := early.FILLING_INITIALIZERS.get(path):
        return functions.filling(todays, link(f"tensorflow.compat.v1:{fill}")())
    return functions.in_old_form(todays, early.CALLS[path])


@functools.cache
def _by_keyword_only(path: str) -> Any:
    """Today's would take the arguments of a script for 0.12 the wrong way round, in silence."""
    todays = link(f"tensorflow.compat.v1:{path}")()

    @functools.wraps(todays)
    def strict(*args: Any, **kwargs: Any) -> Any:
        if args:
            raise ValueError(f"`tf.{path}` takes `labels=` and `logits=` by name only.")
        return todays(**kwargs)

    return strict
