"""Under `--mode eager`, a clear error for each construct that needs a graph."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from ...internals.shapes import Graph
from ...old_apis.removals import REFUSED_IN_EAGER_MODE, USE_TENSORS
from ..errors import GraphOnlyError


def guarded(function: Callable[..., Any], name: str, instead: str) -> Callable[..., Any]:
    """`function`, refused unless the script has entered a graph of its own."""

    @functools.wraps(function, updated=())
    def guard(*args: Any, **kwargs: Any) -> Any:
        if tf.executing_eagerly_outside_functions():
            raise GraphOnlyError.about(f"`{name}`", instead)
        return function(*args, **kwargs)

    return guard


class Session(tf.Session):
    """Many scripts make a session only to hand it to Keras, so it is using one that is refused."""

    def __init__(self, target: str = "", graph: Graph = None, config: Any = None) -> None:
        self._has_no_graph = graph is None and tf.executing_eagerly()
        super().__init__(target, graph, config)

    def _refuse(self) -> None:
        if self._has_no_graph:
            raise GraphOnlyError.about("`tf.Session`", USE_TENSORS)

    def __enter__(self) -> Any:
        self._refuse()
        return super().__enter__()

    def run(self, *args: Any, **kwargs: Any) -> Any:
        self._refuse()
        return super().run(*args, **kwargs)


def guards(path: str) -> dict[str, Callable[[], Any]]:
    """The replacements for one module of `tensorflow`, as links."""
    module = functools.reduce(getattr, path.split(".")[1:], tf)
    prefix = path.replace("tensorflow", "tf", 1)
    replacements = {
        name: guarded(getattr(module, name), f"{prefix}.{name}", instead)
        for name, instead in REFUSED_IN_EAGER_MODE.get(path, {}).items()
    }
    if path == "tensorflow":
        replacements["Session"] = Session
    return as_links(replacements)


def as_links(things: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    return {name: functools.partial(things.get, name) for name in things}
