"""Finds what a model's inputs are to its layers: word ids, padded sequences or plain numbers."""

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ...internals.shapes import Model
from ..checking.inputs import Input
from .building import MODELS, references
from .files import Spec

# After these, ids are still ids.
_PASSING = (
    *("InputLayer", "Lambda", "TensorFlowOpLayer", "Masking", "Dropout"),
    *("Reshape", "Flatten", "Permute", "Concatenate", "Cropping1D", "ZeroPadding1D"),
)
_MOST_WORDS = 30


def inputs_of(spec: Spec, model: Model) -> list[Input]:
    found = []
    for place, tensor in enumerate(model.inputs):
        configs = [reader["config"] for reader in _readers(spec, place)]
        sizes = [
            config["input_dim"] for config in configs if "input_dim" in config and "output_dim" in config
        ]
        paddings = [config["mask_value"] for config in configs if "mask_value" in config] + [0] * bool(sizes)
        dtype = tf.as_dtype(tensor.dtype).name
        words = [word for config in configs for word in _words_for(config)]
        limits = min(sizes, default=None), next(iter(paddings), None)
        found.append(Input(tensor.name, tuple(tensor.shape), dtype, *limits, tuple(words)))
    return found


def _words_for(config: dict[str, Any]) -> list[Any]:
    words = list(config.get("vocabulary") or ())[:_MOST_WORDS]
    if "standardize" in config:  # it takes sentences
        return [f"{' '.join(words[start::3]).title()}, unheard-of!" for start in range(3)]
    return [] if config.get("invert") else words


def _readers(spec: Spec, place: int) -> Iterator[Spec]:
    """The layers that get the input at `place` more or less as it is."""
    config = spec["config"]
    if spec["class_name"] == "TimeDistributed":
        yield from _readers(config["layer"], place)
    elif spec["class_name"] not in MODELS:
        yield spec
    elif spec["class_name"] == "Sequential":
        for layer in config["layers"]:
            yield from _readers(layer, 0)
            if layer["class_name"] not in _PASSING:
                return
    else:
        reached = {found[0] for found in list(references(config["input_layers"]))[place : place + 1]}
        for layer in config["layers"]:
            for node in layer["inbound_nodes"]:
                for position, source in enumerate(references(node)):
                    if source[0] in reached:
                        yield from _readers(layer, position)
                        reached |= {layer["name"]} if layer["class_name"] in _PASSING else set()
