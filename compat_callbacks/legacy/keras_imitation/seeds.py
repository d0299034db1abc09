"""Keras 2.2.4 drew each random op's seed from NumPy, so `np.random.seed` fixed weights and dropout.

It drew them once, as the model was put together. An eager model runs its layers again for every trace, and
those runs must reuse the seeds, or NumPy's later draws (the order of batches, say) would shift.
"""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from ...old_apis import idioms
from .. import notice

SEED_LIMIT = 10**7


class _State(threading.local):
    def __init__(self) -> None:
        self.is_assembling = False
        self.drawn: list[int] | None = None
        self.to_reuse: list[int] = []


_state = _State()


def draw(limit: int = SEED_LIMIT) -> int:
    if _state.to_reuse:
        return _state.to_reuse.pop(0)
    notice.record(idioms.NUMPY_SEEDING)
    seed = int(np.random.randint(limit))
    if _state.drawn is not None:
        _state.drawn.append(seed)
    return seed


@contextlib.contextmanager
def _scope(**fields: Any) -> Iterator[None]:
    before = {name: getattr(_state, name) for name in fields}
    vars(_state).update(fields)
    try:
        yield
    finally:
        vars(_state).update(before)


def assembling() -> contextlib.AbstractContextManager[None]:
    """Marks an eager layer's call on symbolic inputs."""
    return _scope(is_assembling=True)


def for_weights() -> contextlib.AbstractContextManager[None]:
    """Weights are made once, so their seeds are neither kept nor reused."""
    return _scope(drawn=None, to_reuse=[])


def draw_again_for_this_call() -> None:
    for _ in _state.drawn or ():
        np.random.randint(SEED_LIMIT)


class CallSeeds:
    """The seeds that one layer drew, for each time it was called."""

    def __init__(self) -> None:
        self._calls: list[list[int]] = []
        self._calls_in_trace: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return CallSeeds, ()

    def for_call(self) -> contextlib.AbstractContextManager[None]:
        if _state.is_assembling or not self._calls or not tf.executing_eagerly_outside_functions():
            self._calls.append([])
            return _scope(drawn=self._calls[-1], to_reuse=[])
        earlier = 0
        if tf.compat.v2.inside_function():
            graph = tf.get_default_graph()
            earlier = self._calls_in_trace[graph] = self._calls_in_trace.get(graph, -1) + 1
        # The latest calls are those of the outermost model. A shared layer must not repeat its noise.
        rounds, back = divmod(earlier, len(self._calls))
        return _scope(drawn=None, to_reuse=[seed + rounds for seed in self._calls[-1 - back]])


def seeded(random_op: Callable[[int], Any], seed: int | None, limit: int = SEED_LIMIT) -> Any:
    return random_op(draw(limit) if seed is None else seed)


class Generator:
    """Stands in for the generator that tf-keras's noise layers draw from."""

    _rng_type = "legacy_stateful"

    def __init__(self, seed: int | None) -> None:
        self._seed = seed

    def _maybe_init(self) -> None:
        """There is no state to create."""

    def dropout(self, inputs: Any, rate: Any, noise_shape: Any = None) -> Any:
        return seeded(
            lambda seed: tf.nn.dropout(inputs, rate=rate, noise_shape=noise_shape, seed=seed), self._seed
        )

    def random_normal(self, shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None) -> Any:
        return seeded(
            lambda seed: tf.random_normal(shape, mean, stddev, dtype or tf.float32, seed), self._seed
        )

    def random_uniform(self, shape: Any, minval: Any = 0.0, maxval: Any = None, dtype: Any = None) -> Any:
        return seeded(
            lambda seed: tf.random_uniform(shape, minval, maxval, dtype or tf.float32, seed), self._seed
        )
