"""Pins `tf.data`: both sides get the same shuffles, and its random numbers go by position."""

from __future__ import annotations

import functools
import itertools
import sys
from typing import Any, Callable, Iterator

import numpy as np

from .. import events
from ..hooks import Function, argument, wrap, wrap_if_present
from ..journal import Journal
from ..watching.places import notes_on
from .draws import Element, element
from .orders import Orders, seeds_of
from .sources import isolated, shuffling
from .streams import Stream, is_scripts

_SAME_WAY = ", the same way in each epoch"


def pin(tf: Any, journal: Journal, orders: Orders) -> None:
    numbers = itertools.count()

    def from_generator(original: Function, generator: Function, *args: Any, **kwargs: Any) -> Any:
        if not is_scripts(sys._getframe(2)):
            return original(generator, *args, **kwargs)
        number = next(numbers)
        return original(
            lambda *given: isolated(generator(*given), Stream("dataset", number)), *args, **kwargs
        )

    wrap(tf.compat.v2.data.Dataset, "shuffle", functools.partial(_shuffle, tf, journal, orders))
    wrap(tf.compat.v2.data.Dataset, "repeat", functools.partial(_repeat, tf))
    wrap(tf.compat.v2.data.Dataset, "cache", functools.partial(_cache, journal))
    for module in ("gen_dataset_ops", "gen_experimental_dataset_ops"):
        wrap_if_present(sys.modules[f"tensorflow.python.ops.{module}"], "dataset_cardinality", _cardinality)
    for dataset in (tf.compat.v1.data.Dataset, tf.compat.v2.data.Dataset):
        wrap(dataset, "map", _map)
        wrap(dataset, "from_generator", from_generator)
        dataset.from_generator = staticmethod(dataset.from_generator)


def _sources(dataset: Any) -> list[Any]:
    if "_ab_like" in vars(dataset):
        return [dataset._ab_like]
    return [dataset._dataset] if "Adapter" in type(dataset).__name__ else dataset._inputs()


def _upstream(dataset: Any) -> Iterator[Any]:
    yield dataset
    for source in _sources(dataset):
        yield from _upstream(source)


class _Passes:
    """Numbers the passes over one shuffled dataset. Those of one `repeat` are read ahead of the training."""

    def __init__(
        self, orders: Orders, rows: int | None, lane: Callable[[], int], is_reshuffled: bool
    ) -> None:
        """`lane` is only asked when the dataset is read."""
        self._orders, self._rows, self._lane, self._is_reshuffled = orders, rows, lane, is_reshuffled
        self._number: int | None = None
        self._is_repeating, self._is_first, self._count = False, True, 1

    def repeat(self, count: int) -> None:
        self._is_repeating, self._is_first, self._count = True, True, max(count, 1)

    def next_seeds(self) -> np.ndarray:
        if self._number is None or (self._is_reshuffled and (self._is_first or not self._is_repeating)):
            self._number = self._orders.begin(self._rows, self._lane(), self._count)
        else:
            self._number += self._is_reshuffled
        self._is_first = False
        return np.array(seeds_of(self._number, self._lane()), np.int64)


def _shuffle(
    tf: Any, journal: Journal, orders: Orders, original: Function, dataset: Any, *args: Any, **kwargs: Any
) -> Any:
    buffer = argument(args, kwargs, 0, "buffer_size")
    buffer = tf.get_static_value(buffer) if tf.is_tensor(buffer) else buffer
    stages = [type(stage).__name__.lstrip("_") for stage in _upstream(dataset)]
    slices = [stage for stage in _upstream(dataset) if "TensorSlice" in type(stage).__name__]
    rows = slices[0]._tensors[0].shape.as_list()[0] if slices else None
    repeats = "RepeatDataset" in stages
    is_whole = buffer is None or buffer < 0 or (rows is not None and buffer >= rows and not repeats)
    parts = len(tf.nest.flatten(dataset.element_spec))
    words = shuffling(rows, parts)
    if any("Batch" in stage for stage in stages):
        words = f"whole batches of {words}"
    words += "" if is_whole else f", in a buffer of {buffer}"
    words += ", across epochs" * repeats
    is_reshuffled = argument(args, kwargs, 2, "reshuffle_each_iteration") is not False
    words += _SAME_WAY * (not is_reshuffled)
    journal.add_once(events.Shuffled(words, rows if words == shuffling(rows) else None))
    shuffled = original(dataset, *args, **kwargs)
    if orders.are_on:
        seed = argument(args, kwargs, 1, "seed")
        seed, graph = id(seed) if tf.is_tensor(seed) else seed, id(tf.compat.v1.get_default_graph())
        lane = functools.lru_cache(None)(functools.partial(orders.lane, rows, seed, graph))
        shuffled = _with_shared_seeds(tf, dataset, shuffled, _Passes(orders, rows, lane, is_reshuffled))
    else:
        shuffled = dataset.skip(0)  # a stage that does nothing, to carry the words
    shuffled._ab_shuffles = [*shuffles_of(dataset), words]
    return shuffled


def _with_shared_seeds(tf: Any, dataset: Any, shuffled: Any, passes: _Passes) -> Any:
    """TensorFlow's own op, whose first pass is the same in every release once it has the same seeds."""
    ops = sys.modules["tensorflow.python.ops.gen_dataset_ops"]

    def one_pass() -> Any:
        seeds = tf.numpy_function(passes.next_seeds, [], tf.int64)
        seeds.set_shape([2])
        variant = ops.shuffle_dataset(
            dataset._variant_tensor, shuffled._buffer_size, seeds[0], seeds[1],
            reshuffle_each_iteration=False, **shuffled._flat_structure,
        )  # fmt: skip
        return tf.data.experimental.from_variant(variant, dataset.element_spec)

    result = _made_when_read(tf, shuffled, one_pass)
    result._ab_passes = passes
    return result


def _repeat(tf: Any, original: Function, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    repeated = original(dataset, *args, **kwargs)
    sources = [vars(stage)["_ab_passes"] for stage in _upstream(dataset) if "_ab_passes" in vars(stage)]
    if not sources:
        return repeated

    def begin(count: np.ndarray) -> np.ndarray:
        for passes in sources:
            passes.repeat(int(count))
        return np.array(0, np.int64)

    def all_passes() -> Any:
        nothing = tf.reshape(tf.numpy_function(begin, [repeated._count], tf.int64), [])
        return tf.compat.v2.data.Dataset.skip(repeated, nothing)

    return _made_when_read(tf, repeated, all_passes)


def _made_when_read(tf: Any, like: Any, make: Function) -> Any:
    """A dataset that `make` builds anew for each reader. It has the length, options and stages of `like`."""
    result = tf.compat.v2.data.Dataset.range(1).flat_map(lambda _: make())
    if hasattr(tf.data.experimental, "assert_cardinality") and tf.executing_eagerly():
        length = int(like.cardinality())
        if length != tf.data.UNKNOWN_CARDINALITY:
            result = result.apply(tf.data.experimental.assert_cardinality(length))
    elif not tf.executing_eagerly():
        notes_on(like._variant_tensor.graph, "stand-ins").append(
            (result._variant_tensor, like._variant_tensor)
        )
    result = result.with_options(like.options())
    result._ab_like = like
    return result


def _cardinality(original: Function, input_dataset: Any, *args: Any, **kwargs: Any) -> Any:
    """In a graph, our stand-ins have no known length. So a copy of the pipeline without them is asked."""
    if hasattr(input_dataset, "numpy"):
        return original(input_dataset, *args, **kwargs)
    graph = input_dataset.graph
    plain = {stand_in.name: like for stand_in, like in notes_on(graph, "stand-ins")}

    def without_stand_ins(tensor: Any) -> Any:
        if tensor.name in plain:
            return without_stand_ins(plain[tensor.name])
        op = tensor.op
        inputs = [without_stand_ins(each) if each.dtype.name == "variant" else each for each in op.inputs]
        if all(new is old for new, old in zip(inputs, op.inputs)):
            return tensor
        return graph.create_op(op.type, inputs, [tensor.dtype], attrs=dict(op.node_def.attr)).outputs[0]

    return original(without_stand_ins(input_dataset), *args, **kwargs)


def _marked(journal: Journal, dataset: Any, shuffles: list[str]) -> Any:
    for words in shuffles:
        journal.add_once(events.Shuffled(words))
    dataset._ab_shuffles = shuffles
    return dataset


def shuffles_of(dataset: Any) -> list[str]:
    own = vars(dataset).get("_ab_shuffles")
    return own or [words for source in _sources(dataset) for words in shuffles_of(source)]


def _draws_in(dataset: Any) -> int:
    return max(vars(stage).get("_draws_so_far", 0) for stage in _upstream(dataset))


def _cache(journal: Journal, original: Function, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    """A cache repeats its first epoch. So does our noise, which would hide that."""
    if _draws_in(dataset):
        journal.add_once(events.NoiseCached())
    shuffles = [words.replace(_SAME_WAY, "") + _SAME_WAY for words in shuffles_of(dataset)]
    return _marked(journal, original(dataset, *args, **kwargs), shuffles)


def _map(original: Function, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    """Elements are made ahead of time and in parallel, so their random numbers go by their position."""
    earlier = _draws_in(dataset)
    with element.set_to(Element(0, earlier)):
        mapped, has_drawn = original(dataset, *args, **kwargs), element.value.draws > earlier
    if not has_drawn:
        return mapped
    function = args[0] if args else kwargs.pop("map_func")
    counted = Element(None, earlier)

    def with_position(position: Any, item: Any) -> Any:
        counted.begin(position, earlier)
        return function(*item) if type(item) is tuple else function(item)

    numbered = dataset.enumerate()
    with element.set_to(counted):
        mapped = original(numbered, with_position, *args[1:], **kwargs)
    mapped._draws_so_far = counted.draws
    return mapped
