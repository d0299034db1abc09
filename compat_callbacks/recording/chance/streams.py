"""Gives a script the same numbers from NumPy and Python on both sides, however many Keras draws for itself.

Keras 2's initializers draw from NumPy's generator, later ones from Python's, and threads read data ahead.
So the script keeps the global generators to itself, and everyone else gets a stream of their own.
"""

from __future__ import annotations

import functools
import os
import random
import sys
import sysconfig
import threading
import zlib
from types import FrameType, ModuleType
from typing import Any, Callable, Sequence

import numpy as np

from ..copies import KEPT, module_name
from ..hooks import PACKAGE, Function, Scope, on_import, wrap
from .orders import Orders

_SEED = 0
FRAMEWORKS = (
    *("keras", "tf_keras", "keras_preprocessing", "keras_applications"),
    *("tensorflow", "tensorflow_core", "tensorflow_estimator", PACKAGE),
)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_included: list[str] = []
# The stream that this thread is drawing from, if one was chosen for it.
chosen = Scope()


def seed_of(*key: object) -> int:
    return zlib.crc32(repr(key).encode())


class Stream:
    def __init__(self, *key: object, is_fixed: bool = False) -> None:
        self._seed, self.is_fixed = seed_of(*key), is_fixed
        # If set: a list for the lengths of what is shuffled, and what gives the order for a length.
        self.shuffles: list[int] | None = None
        self.order_of: Callable[[int], np.ndarray] | None = None
        self.restart()

    def restart(self) -> None:
        self.generators: dict[ModuleType, Any] = {
            np.random: np.random.RandomState(self._seed),
            random: random.Random(self._seed),
        }

    @classmethod
    def going_on_from_here(cls) -> Stream:
        stream = cls()
        stream.generators[np.random].set_state(np.random.get_state.__wrapped__())  # type: ignore[attr-defined]
        stream.generators[random].setstate(random.getstate.__wrapped__())  # type: ignore[attr-defined]
        return stream


_named_stream = functools.lru_cache(None)(Stream)


def package_of(frame: FrameType) -> str:
    name = module_name(frame.f_globals)
    if name == "__main__" and frame.f_globals.get("__package__") == f"{PACKAGE}.ab":
        return PACKAGE
    return name.partition(".")[0]


def is_scripts(frame: FrameType) -> bool:
    package, file = package_of(frame), frame.f_code.co_filename
    if package in FRAMEWORKS or package in _included:
        return package in _included
    return not is_installed(file)


def beyond_run(frame: FrameType) -> FrameType:
    """`run` stands between a script and the functions of other libraries whose old behaviour it restores."""
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(f"{PACKAGE}.legacy.libraries"):
        frame = frame.f_back
    return frame


def _real_caller(frame: FrameType) -> FrameType:
    while frame.f_back and str(frame.f_globals.get("__name__")).endswith((".hooks", ".own_shuffles")):
        frame = frame.f_back
    return beyond_run(frame)


def is_installed(file: str) -> bool:
    return file.startswith((_STANDARD_LIBRARY, "<frozen", "<__array")) or "-packages" + os.sep in file


def pin(include: Sequence[str], orders: Orders) -> None:
    _included.extend(package.partition(".")[0] for package in include)
    for module, kind in ((np.random, np.random.RandomState), (random, random.Random)):
        module.seed(_SEED)
        for name in module.__all__:
            if isinstance(getattr(getattr(module, name), "__self__", None), kind) or name == "seed":
                setattr(module, name, _routed(module, name, orders))
    # Where `default_rng()` and `RandomState()` get a seed if given none.
    entropy = random.Random(_SEED)
    for name in ("numpy.random.bit_generator", "numpy.random._bit_generator"):
        if name in sys.modules:
            vars(sys.modules[name])["randbits"] = functools.partial(_bits, entropy)
    on_import("sklearn.utils", lambda utils: wrap(utils, "shuffle", _shuffle_together))


def _bits(entropy: random.Random, count: int) -> int:
    caller = _real_caller(sys._getframe(1))
    # NumPy asks for these even when it is then given a seed.
    if caller.f_globals.get("__package__") == __package__:
        return 0
    stream = _stream_for(caller)
    return (stream.generators[random] if stream else entropy).getrandbits(count)


def _stream_for(caller: FrameType) -> Stream | None:
    if chosen.value:
        return chosen.value
    # `keras.utils.set_random_seed` acts for the script.
    if not is_scripts(caller) and caller.f_code.co_name != "set_random_seed":
        return _named_stream(package_of(caller))
    return None if threading.current_thread() is threading.main_thread() else _named_stream("threads")


def _routed(module: ModuleType, name: str, orders: Orders) -> Function:
    original = getattr(module, name)

    def draw(*args: Any, **kwargs: Any) -> Any:
        caller = _real_caller(sys._getframe(1))
        stream = _stream_for(caller)
        if stream and name in ("shuffle", "permutation") and args:
            given = args[0] if hasattr(args[0], "__len__") else np.arange(args[0])
            order = _order_for(stream, caller, len(given), orders)
            if order is not None and name == "permutation":
                return np.asarray(given)[order]
            if order is not None:
                # Keras shuffles its last order again, where an epoch's order is meant to stand alone.
                if ".engine.training" in str(caller.f_globals["__name__"]):
                    given.sort()
                return rearrange(given, order)
        if name == "seed" and stream and stream.is_fixed:
            return stream.restart()
        if name == "seed" and all(value is None for value in (*args, *kwargs.values())):
            args, kwargs = (_SEED,), {}
        return (getattr(stream.generators[module], name) if stream else original)(*args, **kwargs)

    # With these, pickle finds the function again, as it did the original.
    draw.__module__, draw.__name__, draw.__qualname__ = module.__name__, name, name
    vars(draw).update(__wrapped__=original, autograph_info__=None)
    return draw


def _order_for(stream: Stream, caller: FrameType, rows: int, orders: Orders) -> np.ndarray | None:
    """The order of a shuffle that is not left to its stream's numbers."""
    if stream.shuffles is not None:
        stream.shuffles.append(rows)
    if stream.order_of is not None:
        return stream.order_of(rows)
    module = module_name(caller.f_globals)
    # Graph mode shuffles validation arrays even under `shuffle=False`, and `kept.fit` its one batch.
    if ".engine.training" in module or module.startswith(KEPT):
        order = orders.for_graph_mode(rows)
        return np.arange(rows) if order is None else order
    return None


def rearrange(rows: Any, order: np.ndarray) -> None:
    rows[:] = rows[order] if isinstance(rows, np.ndarray) else [rows[index] for index in order]


def _shuffle_together(original: Function, *arrays: Any, **options: Any) -> Any:
    """scikit-learn does not call NumPy's functions, but their generator."""
    stream = chosen.value
    if stream and stream.shuffles is not None:
        stream.shuffles.append(arrays[0].shape[0] if hasattr(arrays[0], "shape") else len(arrays[0]))
    if stream and stream.order_of is np.arange:
        return arrays[0] if len(arrays) == 1 else list(arrays)
    if stream and options.get("random_state") is None:
        options["random_state"] = stream.generators[np.random]
    return original(*arrays, **options)
