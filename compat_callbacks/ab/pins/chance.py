"""Gives a script the same random numbers on both sides, however many Keras draws for itself.

Keras 2.2.4's initializers draw from NumPy's generator, later ones from Python's, and data is read ahead by
threads. So the script keeps the global generators to itself, and everyone else gets a stream of their own.
"""

import contextlib
import functools
import itertools
import random
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ...internals.frames import is_users
from ...internals.patching import when_imported, wrap
from ..plan import Journal

_SEED = 0


class Stream:
    def __init__(self, name: str) -> None:
        seed = zlib.crc32(name.encode())
        self.generators: dict[ModuleType, Any] = {
            np.random: np.random.RandomState(np.random.MT19937(seed)),
            random: random.Random(seed),
        }


_named_stream = functools.cache(Stream)
_chosen = threading.local()


@contextlib.contextmanager
def drawing_from(stream: Stream) -> Iterator[None]:
    previous, _chosen.stream = getattr(_chosen, "stream", None), stream
    try:
        yield
    finally:
        _chosen.stream = previous


def isolated(batches: Iterable[Any], name: str) -> Iterator[Any]:
    """The batches, made with random numbers that do not depend on when they are asked for."""
    stream, end = Stream(name), object()
    with drawing_from(stream):
        iterator = iter(batches)
    while True:
        with drawing_from(stream):
            batch = next(iterator, end)
        if batch is end:
            return
        yield batch


def pin(journal: Journal) -> None:
    for module, kind in ((np.random, np.random.RandomState), (random, random.Random)):
        module.seed(_SEED)
        for name in module.__all__:
            if isinstance(getattr(getattr(module, name), "__self__", None), kind) or name == "seed":
                setattr(module, name, _routed(module, name, journal))
    # Where `default_rng()` and `RandomState()` get a seed if given none.
    entropy = random.Random(_SEED)
    vars(np.random.bit_generator)["randbits"] = lambda bits: (
        stream.generators[random] if (stream := _stream_for(sys._getframe(1))) else entropy
    ).getrandbits(bits)
    when_imported("tensorflow", functools.partial(_pin_tensorflow, journal=journal))
    when_imported(
        "compat_callbacks.legacy.keras_imitation.optimizer_base",
        functools.partial(_pin_step_count, journal=journal),
    )


def _pin_step_count(optimizers: Any, journal: Journal) -> None:
    """`run` follows the usual winner of a race in Keras 2.2.4, which no later optimizer has."""
    optimizers.BuiltInOptimizer.follows_step_race = False
    journal.add("pinned", "the step count of Keras 2.2.4's optimizers (read before it is raised)")


def _stream_for(caller: FrameType) -> Stream | None:
    if chosen := getattr(_chosen, "stream", None):
        return chosen
    # `keras.utils.set_random_seed` acts for the script.
    if not is_users(caller.f_globals) and caller.f_code.co_name != "set_random_seed":
        return _named_stream(str(caller.f_globals.get("__name__")).rpartition(".")[2])
    return None if threading.current_thread() is threading.main_thread() else _named_stream("threads")


def _routed(module: ModuleType, name: str, journal: Journal) -> Callable[..., Any]:
    original = getattr(module, name)

    def draw(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        # Graph mode shuffles validation arrays even under `shuffle=False`.
        if name == "shuffle" and ".src.engine.training_" in str(caller.f_globals.get("__name__")):
            return None
        stream = _stream_for(caller)
        if name == "seed" and all(value is None for value in (*args, *kwargs.values())):
            args, kwargs = (_SEED,), {}
        elif name == "seed" and module is np.random and stream is None:
            journal.add("setting", ["NumPy seeds", str(*args, *kwargs.values())])
        return (getattr(stream.generators[module], name) if stream else original)(*args, **kwargs)

    # With these, pickle finds the function again, as it did the original.
    draw.__module__, draw.__name__, draw.__qualname__ = module.__name__, name, name
    return draw


def _pin_tensorflow(tf: Any, journal: Journal) -> None:
    tf.random.set_seed(_SEED)
    graph_seed = tf.Graph.seed
    tf.Graph.seed = graph_seed.getter(
        lambda graph: _SEED if graph_seed.fget(graph) is None else graph_seed.fget(graph)
    )
    sources = itertools.count()

    def unshuffled(shuffle: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        journal.add("pinned", "the order of tf.data datasets")
        return dataset

    def from_generator(original: Any, generator: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_users(sys._getframe(2).f_globals):
            return original(generator, *args, **kwargs)
        name = f"dataset {next(sources)}"
        return original(lambda *given: isolated(generator(*given), name), *args, **kwargs)

    wrap(tf.compat.v2.data.Dataset, "shuffle", unshuffled)
    wrap(tf.compat.v2.data.Dataset, "from_generator", from_generator)
    wrap(tf.compat.v1.data.Dataset, "from_generator", from_generator)
    for dataset in (tf.compat.v1.data.Dataset, tf.compat.v2.data.Dataset):
        dataset.from_generator = staticmethod(dataset.from_generator)
