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

from ..hooks import PACKAGE, Function, Scope, on_import, wrap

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
    """With `shuffles`, nothing is shuffled, and the lengths of what would have been go into that list."""

    def __init__(self, *key: object, is_fixed: bool = False, shuffles: list[int] | None = None) -> None:
        self._seed, self.is_fixed, self.shuffles = seed_of(*key), is_fixed, shuffles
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
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_scripts(frame: FrameType) -> bool:
    package, file = package_of(frame), frame.f_code.co_filename
    if package in FRAMEWORKS or package in _included:
        return package in _included
    return not is_installed(file)


def is_installed(file: str) -> bool:
    return file.startswith((_STANDARD_LIBRARY, "<frozen")) or "-packages" + os.sep in file


def pin(include: Sequence[str], leaves_unshuffled: Callable[[int], bool]) -> None:
    _included.extend(package.partition(".")[0] for package in include)
    for module, kind in ((np.random, np.random.RandomState), (random, random.Random)):
        module.seed(_SEED)
        for name in module.__all__:
            if isinstance(getattr(getattr(module, name), "__self__", None), kind) or name == "seed":
                setattr(module, name, _routed(module, name, leaves_unshuffled))
    # Where `default_rng()` and `RandomState()` get a seed if given none.
    entropy = random.Random(_SEED)
    for name in ("numpy.random.bit_generator", "numpy.random._bit_generator"):
        if name in sys.modules:
            vars(sys.modules[name])["randbits"] = functools.partial(_bits, entropy)
    together = functools.partial(_shuffle_together, leaves_unshuffled)
    on_import("sklearn.utils", lambda utils: wrap(utils, "shuffle", together))


def watch_own_generators(leaves_unshuffled: Callable[[int], bool]) -> None:
    """NumPy's generators cannot be patched, so the script gets subclasses."""

    class Watched:
        def shuffle(self, rows: Any, *args: Any, **kwargs: Any) -> None:
            if not leaves_unshuffled(len(rows)):
                super().shuffle(rows, *args, **kwargs)  # type: ignore[misc]

        def permutation(self, rows: Any, *args: Any, **kwargs: Any) -> Any:
            order = _in_order(rows)
            self.shuffle(order, *args, **kwargs)
            return order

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

    vars(np.random)["RandomState"] = StandIn("RandomState", (Watched, np.random.RandomState), {})
    wrap(np.random, "default_rng", default_rng)


def _in_order(rows: Any) -> np.ndarray:
    """What `permutation` gives, unshuffled."""
    return np.array(rows) if np.iterable(rows) else np.arange(rows)


def _bits(entropy: random.Random, count: int) -> int:
    caller = sys._getframe(1)
    # NumPy asks for these even when it is then given a seed.
    if caller.f_globals is globals() or caller.f_code.co_name == "numbers_for":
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


def _routed(module: ModuleType, name: str, leaves_unshuffled: Callable[[int], bool]) -> Function:
    original = getattr(module, name)

    def draw(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        stream = _stream_for(caller)
        if name in ("shuffle", "permutation") and args:
            rows = len(args[0]) if hasattr(args[0], "__len__") else int(args[0])
            if _keeps_order(stream, caller, rows) if stream else leaves_unshuffled(rows):
                return None if name == "shuffle" else _in_order(args[0])
        if name == "seed" and stream and stream.is_fixed:
            return stream.restart()
        if name == "seed" and all(value is None for value in (*args, *kwargs.values())):
            args, kwargs = (_SEED,), {}
        return (getattr(stream.generators[module], name) if stream else original)(*args, **kwargs)

    # With these, pickle finds the function again, as it did the original.
    draw.__module__, draw.__name__, draw.__qualname__ = module.__name__, name, name
    vars(draw).update(__wrapped__=original, autograph_info__=None)
    return draw


def _keeps_order(stream: Stream, caller: FrameType, rows: int) -> bool:
    if stream.shuffles is not None:
        stream.shuffles.append(rows)
        return True
    # Graph mode shuffles validation arrays even under `shuffle=False`, and `kept.fit` its one batch.
    module = str(caller.f_globals.get("__name__"))
    return ".engine.training" in module or module.startswith(f"{PACKAGE}.kept")


def _shuffle_together(
    leaves_unshuffled: Callable[[int], bool], original: Function, *arrays: Any, **options: Any
) -> Any:
    rows = arrays[0].shape[0] if hasattr(arrays[0], "shape") else len(arrays[0])
    if _keeps_order(chosen.value, sys._getframe(2), rows) if chosen.value else leaves_unshuffled(rows):
        return arrays[0] if len(arrays) == 1 else list(arrays)
    if chosen.value and options.get("random_state") is None:
        options["random_state"] = chosen.value.generators[np.random]
    return original(*arrays, **options)
