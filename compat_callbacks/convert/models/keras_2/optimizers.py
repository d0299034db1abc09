"""The optimizers that Keras 2 has had since 2.11, whose formulas and slots Keras 3 has kept."""

import importlib
from collections.abc import Iterator
from typing import Any

import h5py
import tensorflow as tf

from ....internals.shapes import Model, Optimizer, Variable
from ...checking.old_side import nadam_product
from ..files import specs_in
from ..layers import Context
from ..weights import Source, Weights

NAMES = (
    *("Adadelta", "Adafactor", "Adagrad", "Adam", "AdamW", "Adamax"),
    *("Ftrl", "Lion", "Nadam", "RMSprop", "SGD"),
)
_KEPT = {
    **{name: name for name in ("Adadelta", "Adagrad", "Adam", "Adamax", "Nadam", "RMSprop")},
    "AdamW": "Adam",  # which takes `weight_decay` too
}


def is_one(saved: dict[str, Any]) -> bool:
    return saved["class_name"] in NAMES and "use_ema" in saved["config"]


def arguments(config: dict[str, Any]) -> dict[str, Any]:
    """Without what chose how Keras 2 ran it, and its switch that Keras 3 lacks, if that is off."""
    unused = [
        "jit_compile",
        "is_legacy_optimizer",
        *["adaptive_epsilon"] * (not config.get("adaptive_epsilon")),
    ]
    return {key: value for key, value in config.items() if key not in unused}


def made(name: str, config: dict[str, Any], context: Context) -> Optimizer:
    """Keras 3's own square the gradients of an `Embedding`'s row one by one. Keras 2 added them first."""
    has_embedding = any(spec["class_name"] == "Embedding" for spec in specs_in(context.old.spec))
    if context.is_keras_3 and has_embedding and name in _KEPT:
        return getattr(context.kept, _KEPT[name])(**arguments(config), as_in_keras_2_11=True)
    return getattr(context.keras.optimizers, name)(**arguments(config))


def _parts(optimizer: Optimizer) -> Iterator[tuple[str, Any]]:
    """Its variables and lists of slots, by the names that both Kerases share."""
    return ((name.lstrip("_"), value) for name, value in vars(optimizer).items() if name != "_variables")


def restore(
    saved: dict[str, Any], state: list[h5py.Dataset], trained: list[Source], weights: Weights, model: Model
) -> bool:
    """False if the state does not fit. A miniature of the old optimizer shows the arrays' order."""
    config = {**arguments(saved["config"]), "learning_rate": 1.0}
    miniature = getattr(importlib.import_module("tf_keras").optimizers, saved["class_name"])(**config)
    miniature.build([tf.Variable(tf.zeros([1] * source.dataset.ndim)) for source in trained])
    if len(miniature.variables) != len(state):
        return False
    datasets = {id(variable): dataset for variable, dataset in zip(miniature.variables, state, strict=True)}
    new, variables = dict(_parts(model.optimizer)), weights.variables()
    places = {id(variable): place for place, variable in enumerate(model.trainable_weights)}
    pairs: list[tuple[Variable, h5py.Dataset]] = []
    for name, old in _parts(miniature):
        if id(old) in datasets:
            pairs.append((new[name], datasets[id(old)]))
        elif isinstance(old, list) and len(old) == len(trained) and id(old[0]) in datasets:
            pairs += [
                (new[name][places[id(variables[source])]], datasets[id(slot)])
                for source, slot in zip(trained, old, strict=True)
            ]
    # Keras 3 leaves out the slots that a weight has no use for.
    pairs = [(slot, dataset) for slot, dataset in pairs if slot is not None]
    if any(tuple(slot.shape) != dataset.shape for slot, dataset in pairs):
        return False
    for slot, dataset in pairs:
        slot.assign(dataset[()])
    if saved["class_name"] == "Nadam":
        new["u_product"].assign(nadam_product(config["beta_1"], int(state[0][()]), len(trained)))
    return True
