"""Replaces TensorFlow's basic random ops, on which initializers, dropout, noise and augmentation are built.

Nothing is switched off. Both sides get the same raw numbers, so a changed rate, shape or kind of noise
changes the loss.
"""

from __future__ import annotations

import collections
import functools
import inspect
import itertools
import sys
import threading
from typing import Any, Hashable, Sequence

import numpy as np

from .. import events
from ..hooks import Function, Scope, callers, wrap
from ..journal import Journal
from ..plan import Plan
from . import loops
from .numbers import Key, numbers_for
from .orders import Orders
from .ordinals import MANY, Ordinals, Site
from .origins import Origins

_LATER_OPS = "gen_stateless_random_ops_v2"
_KINDS = {
    "gen_random_ops": {
        "random_uniform": "uniform",
        "random_uniform_int": "uniform",
        "random_standard_normal": "normal",
        "truncated_normal": "truncated normal",
    },
    "gen_stateless_random_ops": {
        "stateless_random_uniform": "uniform",
        "stateless_random_uniform_int": "uniform",
        "stateless_random_normal": "normal",
        "stateless_truncated_normal": "truncated normal",
    },
    _LATER_OPS: {
        "stateless_random_uniform_v2": "uniform",
        "stateless_random_uniform_int_v2": "uniform",
        "stateless_random_normal_v2": "normal",
        "stateless_truncated_normal_v2": "truncated normal",
    },
}
# These give the same numbers in every release, once they have the same seeds.
_SEEDED = {
    "gen_random_ops": "multinomial random_gamma random_poisson_v2 parameterized_truncated_normal",
    "gen_candidate_sampling_ops": "uniform_candidate_sampler log_uniform_candidate_sampler "
    "learned_unigram_candidate_sampler fixed_unigram_candidate_sampler",
    "gen_image_ops": "sample_distorted_bounding_box_v2",
}
# Parallel calls may race to the same seed, but hardly this many.
_ELEMENTS_TO_TELL = 8
_MOST_TOLD = 16
# While a dataset's map function is traced: its `Element`.
element = Scope()


class Element:
    def __init__(self, position: Any, draws: int) -> None:
        self.begin(position, draws)

    def begin(self, position: Any, draws: int) -> None:
        self.position, self.draws = position, draws
        self._seeded: list[tuple[Any, Any]] = []

    def next_ordinal(self, tf: Any, seeds: list[Any], named: Any) -> Any:
        """Ops with one seed draw alike, which is how an image and its mask get the same flip."""
        ordinal, self.draws = tf.constant(self.draws), self.draws + 1
        if seeds or named:
            parts = seeds or [np.int64(part or 0) for part in named]
            seed = tf.concat([tf.reshape(tf.cast(part, tf.int64), [-1]) for part in parts], 0)
            for other, its_ordinal in self._seeded:
                if other.graph is seed.graph and other.shape == seed.shape:
                    ordinal = tf.where(tf.reduce_all(tf.equal(seed, other)), its_ordinal, ordinal)
            self._seeded.append((seed, ordinal))
        return ordinal


class Draws:
    def __init__(self, plan: Plan, journal: Journal, origins: Origins, orders: Orders) -> None:
        self._plan, self._journal, self._origins, self._orders = plan, journal, origins, orders
        self.ordinals = Ordinals()
        # The recorder keeps these up to date. `doing` is "training", "evaluating", "initializing" or None.
        self.step = 0
        self.doing: str | None = None
        self.before_free_draw: Function = lambda: None
        self._made: collections.Counter[Hashable] = collections.Counter()
        self._ordinals: dict[Hashable, int] = {}
        self._in_step: dict[str, list[tuple[int, str]]] = {}
        self._seeds: set[Hashable] = set()
        self._last_seeds: set[Hashable] = set()
        self._lock = threading.Lock()

    def install(self, tf: Any) -> None:
        self._tf = tf
        loops.install()
        has_later_ops = hasattr(tf.raw_ops, "StatelessRandomUniformV2")
        for module_name, kinds in _KINDS.items():
            for name, kind in kinds.items() if has_later_ops or module_name != _LATER_OPS else ():
                wrap(_ops(module_name), name, functools.partial(self._replace, kind))
        wrap(_ops("gen_random_ops"), "random_shuffle", self._shuffle)
        if has_later_ops:
            wrap(_ops(_LATER_OPS), "stateless_shuffle", self._shuffle)
        for module_name, names in _SEEDED.items():
            for name in names.split():
                wrap(_ops(module_name), name, _with_fixed_seeds)

    def end_step(self) -> dict[str, events.Drawn]:
        """The step's draws, by their size and kind."""
        if self._seeds & self._last_seeds:
            self._journal.add_once(events.NoiseFixedBySeed())
        drawn = {draw: (len(own), sorted(own)[:_MOST_TOLD]) for draw, own in self._in_step.items()}
        self._last_seeds = self._seeds
        self.forget_step()
        self._made.clear()
        self._ordinals.clear()
        self.ordinals.forget(is_training=False)
        return drawn

    def forget_step(self) -> None:
        self._in_step.clear()
        self.ordinals.forget(is_training=True)
        self._seeds = set()

    def _replace(self, kind: str, original: Function, *args: Any, **kwargs: Any) -> Any:
        tf, given = self._tf, _signature(original).bind(*args, **kwargs).arguments
        is_stateless = "stateless" in original.__name__
        seeds = [given[name] for name in ("key", "counter", "seed") if is_stateless and name in given]
        # In a graph, two ops with the same seeds give the same numbers. Eagerly, the second goes on.
        named = None if is_stateless or tf.executing_eagerly() else (given.get("seed"), given.get("seed2"))
        numbers = self._numbers(kind, given["shape"], seeds, named if named and any(named) else None)
        if "minval" not in given:
            return tf.cast(numbers, given.get("dtype") or tf.float32)
        low, high = (tf.convert_to_tensor(given[name]) for name in ("minval", "maxval"))
        return low + tf.cast(tf.cast(numbers, tf.float64) * tf.cast(high - low, tf.float64), low.dtype)

    def _shuffle(self, original: Function, value: Any, *args: Any, **kwargs: Any) -> Any:
        tf = self._tf
        value = tf.convert_to_tensor(value)
        if value.shape.ndims == 0:
            return value
        if self._orders.fit_rows and element.value and _is_in_data_adapter():
            element.value.draws += 1
            order = tf.numpy_function(self._orders.for_epoch, [element.value.position], tf.int64)
        else:
            order = tf.argsort(self._numbers("uniform", tf.shape(value)[:1], [], None))
        shuffled = tf.gather(value, order)
        shuffled.set_shape(value.shape)
        return shuffled

    def _numbers(self, kind: str, shape: Any, seeds: list[Any], named: Hashable) -> Any:
        tf = self._tf
        shape = tf.convert_to_tensor(shape, dtype_hint=tf.int32)
        if tf.executing_eagerly():
            if self.doing is None:
                self.before_free_draw()
            values = [np.asarray(tf.convert_to_tensor(part)) for part in (shape, *seeds)]
            return tf.convert_to_tensor(self._run(Site(kind), None, *values))
        static = sys.modules["tensorflow.python.framework.tensor_util"].constant_value_as_shape(shape)
        site = Site(kind, static)
        if element.value:
            ordinal = element.value.next_ordinal(tf, seeds, named)
            draw = functools.partial(self._for_element, site)
            inputs = [shape, element.value.position, ordinal, *seeds]
        else:
            site.moment, site.ordinal = self.step, self._next(("op", kind, site.size))
            draw, inputs = functools.partial(self._run, site, named), [shape, *seeds]
        numbers = tf.numpy_function(draw, inputs, tf.float32)
        if not element.value:
            site.join(numbers.op)
            loops.keep_in_order(tf, numbers.op)
        numbers.set_shape(static)
        return numbers

    def _next(self, name: Hashable) -> int:
        self._made[name] += 1
        return self._made[name] - 1

    def _run(self, site: Site, named: Hashable, shape: np.ndarray, *seeds: np.ndarray) -> np.ndarray:
        size = int(np.prod(shape))
        if not site.is_initializer and not site.is_used(self.ordinals.running):
            # A gradient may multiply them by zero, so they must be as harmless as real ones.
            return numbers_for(Key(site.kind, size, self.step, MANY - 1)).reshape(tuple(shape))
        seed = _as_bytes(seeds) or named
        with self._lock:
            is_free = self.doing not in ("training", "evaluating") or site.is_initializer
            if is_free:
                key = self._free_key(site, tuple(shape), size, seed)
            else:
                key = Key(site.kind, size, self.step, self._ordinal(site, tuple(shape), size))
                if self.doing == "training" and seeds:
                    self._seeds.add((site.kind, size, seed))
        numbers = numbers_for(key)
        if is_free:
            self._origins.remember(key, numbers)
            self._origins.orthogonal_sizes.update([size] * site.is_orthogonal)
        return numbers.reshape(tuple(shape))

    def _ordinal(self, site: Site, shape: tuple[int, ...], size: int) -> int:
        is_training, draw = self.doing == "training", f"{size} {site.kind}"
        ordinal = self.ordinals.next(is_training, site, shape, size)
        if is_training and not site.gate:
            self._in_step.setdefault(draw, []).append((ordinal, site.layer))
        if self._plan.draws_alike:
            return 0
        moved = self._plan.moved_draws.get(f"{self.step} {draw} {ordinal % MANY}") if is_training else None
        return ordinal if moved is None else moved + ordinal - ordinal % MANY

    def _free_key(self, site: Site, shape: tuple[int, ...], size: int, seed: Hashable) -> Key:
        if self.doing == "initializing" and site.size is not None:
            moment, ordinal = site.moment, site.ordinal + MANY * site.runs
        elif site.is_initializer or self.doing == "initializing":
            moment, ordinal = self.step, self._next((site.kind, size))
        else:
            moment, ordinal = self.step, self.ordinals.next(False, site, shape, size)
        if seed:
            ordinal = self._ordinals.setdefault((site.kind, size, seed, site.runs), ordinal)
        site.runs += 1
        return Key(site.kind, size, moment, ordinal)

    def _for_element(
        self, site: Site, shape: np.ndarray, position: Any, ordinal: Any, *seeds: Any
    ) -> np.ndarray:
        if seeds and position < _ELEMENTS_TO_TELL:
            site.first_seeds[int(position)] = _as_bytes(seeds)
            if len(site.first_seeds) == _ELEMENTS_TO_TELL and len(set(site.first_seeds.values())) == 1:
                self._journal.add_once(events.NoiseFixedBySeed())
        key = Key(site.kind, int(np.prod(shape)), -1 - int(position), int(ordinal))
        return numbers_for(key).reshape(tuple(shape))


def _is_in_data_adapter() -> bool:
    return any("data_adapter" in str(f.f_globals.get("__name__")) for f in itertools.islice(callers(), 16))


def _as_bytes(seeds: Sequence[Any]) -> bytes:
    return b"".join(np.asarray(part).tobytes() for part in seeds)


def _with_fixed_seeds(original: Function, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **{**kwargs, "seed": 1, "seed2": 2})


_signature = functools.lru_cache(None)(inspect.signature)


def _ops(name: str) -> Any:
    return sys.modules.get(f"tensorflow.python.ops.{name}")
