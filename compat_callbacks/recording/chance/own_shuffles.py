"""Gives a script's own shuffles the orders that `fit` gets on the other side. It is for a second try."""

from __future__ import annotations

import functools
import random
import sys
from typing import Any

import numpy as np

from ..hooks import Function, on_import, wrap
from .orders import Orders
from .streams import beyond_run, chosen, is_scripts, rearrange


def take_over(orders: Orders) -> None:
    def shuffle(draw: Function, rows: Any, *args: Any, **kwargs: Any) -> None:
        if not orders.takes_over(len(rows)) or args or kwargs:
            return draw(rows, *args, **kwargs)
        drawn = list(range(len(rows)))
        draw(drawn)
        return rearrange(rows, orders.for_script(np.array(drawn)))

    def permutation(draw: Function, rows: Any, *args: Any, **kwargs: Any) -> np.ndarray:
        result = np.array(rows) if np.iterable(rows) else np.arange(rows)
        shuffle(draw, result, *args, **kwargs)
        return result

    class Watched:
        """NumPy's generators cannot be patched, so the script gets subclasses."""

        def shuffle(self, *args: Any, **kwargs: Any) -> None:
            shuffle(super().shuffle, *args, **kwargs)  # type: ignore[misc]

        def permutation(self, *args: Any, **kwargs: Any) -> Any:
            return permutation(super().shuffle, *args, **kwargs)  # type: ignore[misc]

    class StandIn(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            is_watched = is_scripts(sys._getframe(1))
            return (super().__call__ if is_watched else cls.__bases__[-1])(*args, **kwargs)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, cls.__bases__[-1])

    def default_rng(original: Function, *args: Any, **kwargs: Any) -> Any:
        made = original(*args, **kwargs)
        is_watched = is_scripts(sys._getframe(2))
        return type("Generator", (Watched, type(made)), {})(made.bit_generator) if is_watched else made

    def of_module(module: Any, replacement: Function, original: Function, *args: Any, **kwargs: Any) -> Any:
        if not is_scripts(beyond_run(sys._getframe(2))):
            return original(*args, **kwargs)
        draw = chosen.value.generators[module].shuffle if chosen.value else plain[module]
        return replacement(draw, *args, **kwargs)

    def together(original: Function, *arrays: Any, random_state: Any = None, **options: Any) -> Any:
        if random_state is None and chosen.value:
            random_state = chosen.value.generators[np.random]
        generator = sys.modules["sklearn.utils"].check_random_state(random_state)
        members = {"shuffle": staticmethod(functools.partial(shuffle, generator.shuffle))}
        return original(*arrays, random_state=type("Watched", (state,), members)(0), **options)

    state = np.random.RandomState
    plain = {module: module.shuffle.__wrapped__ for module in (np.random, random)}
    vars(np.random)["RandomState"] = StandIn("RandomState", (Watched, state), {})
    wrap(np.random, "default_rng", default_rng)
    wrap(np.random, "permutation", functools.partial(of_module, np.random, permutation))
    for module in plain:
        wrap(module, "shuffle", functools.partial(of_module, module, shuffle))
    on_import("sklearn.utils", lambda utils: wrap(utils, "shuffle", together))
