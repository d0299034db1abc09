"""Pins `tf.data`: its shuffling is described and left out, and its random numbers go by position."""

from __future__ import annotations

import functools
import itertools
import sys
from typing import Any, Iterator

from .. import events
from ..hooks import Function, argument, wrap
from ..journal import Journal
from .draws import Element, element
from .sources import isolated, shuffling
from .streams import Stream, is_scripts

_SAME_WAY = ", the same way in each epoch"


def pin(tf: Any, journal: Journal) -> None:
    numbers = itertools.count()

    def from_generator(original: Function, generator: Function, *args: Any, **kwargs: Any) -> Any:
        if not is_scripts(sys._getframe(2)):
            return original(generator, *args, **kwargs)
        number = next(numbers)
        return original(
            lambda *given: isolated(generator(*given), Stream("dataset", number)), *args, **kwargs
        )

    wrap(tf.compat.v2.data.Dataset, "shuffle", functools.partial(_unshuffled, tf, journal))
    wrap(tf.compat.v2.data.Dataset, "cache", functools.partial(_cache, journal))
    for dataset in (tf.compat.v1.data.Dataset, tf.compat.v2.data.Dataset):
        wrap(dataset, "map", _map)
        wrap(dataset, "from_generator", from_generator)
        dataset.from_generator = staticmethod(dataset.from_generator)


def _sources(dataset: Any) -> list[Any]:
    return [dataset._dataset] if "Adapter" in type(dataset).__name__ else dataset._inputs()


def _upstream(dataset: Any) -> Iterator[Any]:
    yield dataset
    for source in _sources(dataset):
        yield from _upstream(source)


def _unshuffled(
    tf: Any, journal: Journal, original: Function, dataset: Any, *args: Any, **kwargs: Any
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
    words += _SAME_WAY * (argument(args, kwargs, 2, "reshuffle_each_iteration") is False)
    # A stage that does nothing, to carry the words.
    return _marked(journal, dataset.skip(0), [*shuffles_of(dataset), words])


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
    """A cache repeats its first epoch. So do our pins, which would hide that."""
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
