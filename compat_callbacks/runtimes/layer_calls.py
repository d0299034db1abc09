"""Watching a model's layers during an extra call, and undoing what the call does to Python objects."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from ..internals.private import is_keras, private
from ..internals.shapes import Layer, Model
from . import structure
from .interception import converted, replaced, unconverted


def watched(layer: Layer, record: Callable[[Any, Any], None]) -> contextlib.AbstractContextManager[None]:
    """Give `record` the input and the output of each call."""
    original = layer.call
    # Keras's own layers need no conversion, which takes long to find out.
    call = original if is_keras(layer, type(layer).__name__) else converted(original)

    @functools.wraps(original)
    def watched_call(*args: Any, **kwargs: Any) -> Any:
        output = call(*args, **kwargs)
        record(args[0] if args else None, output)
        return output

    return replaced(layer, "call", unconverted(watched_call))


@contextlib.contextmanager
def seeds_kept(model: Model) -> Iterator[None]:
    """Each call of a tf-keras random layer moves on to its next seed."""
    layers = structure.sublayers(model, recursive=True)
    generators = [layer._random_generator for layer in layers if hasattr(layer, "_random_generator")]
    seeds = [(generator, private(generator, "_seed")) for generator in generators]
    try:
        yield
    finally:
        for generator, seed in seeds:
            if seed is not None:
                generator._seed = seed


@contextlib.contextmanager
def bookkeeping_kept(model: Model) -> Iterator[None]:
    """In graph mode a call adds updates, losses and metric results, which Keras would later run twice."""
    owners = [model, *structure.sublayers(model, recursive=True), *model.metrics]
    attributes = [(vars(owner), dict(vars(owner))) for owner in owners]
    lengths = [(v, len(v)) for _, saved in attributes for v in saved.values() if isinstance(v, list)]
    try:
        yield
    finally:
        for current, saved in attributes:
            current.update(saved)
        for items, length in lengths:
            if len(items) > length:
                del items[length:]
