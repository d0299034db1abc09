"""Makes a new layer that computes what an old one did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import tensorflow as tf

from ...internals.fused import LEAST_FUSED_EPSILON
from ...internals.shapes import Layer
from ...kept.registry import PACKAGE
from ...old_apis import behaviours
from ...old_apis.saved_layers import ACTIVATIONS, LATER_ACTIVATIONS, is_built_in
from ..request import Gap
from . import lambda_layers
from .files import OldModel, Spec, specs_in
from .supplied import Supplied

_MERGES = ("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate")
RECURRENT = ("RNN", "SimpleRNN", "GRU", "LSTM", "ConvLSTM2D")
_NO_EFFECT = ("batch_input_shape", "trainable", "dynamic")
_NO_EFFECT_IN_KERAS_3 = (
    *("implementation", "input_length", "fused"),
    *("query_shape", "key_shape", "value_shape", "has_input_vocabulary", "vocabulary_size", "rng_type"),
)
# Keras 3 lacks these, or did at first. They have no effect when they are false.
_SWITCHES = (
    *("time_major", "output_padding", "noise_shape", "renorm", "virtual_batch_size"),
    *("sparse", "ragged", "robust_masking", "softmax_robust_masking"),
)
# Marks a layer that a migrated script took from `kept`.
IS_KEPT = "is_kept"
_CUDNN: dict[str, tuple[str, dict[str, Any]]] = {
    "CuDNNLSTM": ("LSTM", {"activation": "tanh", "recurrent_activation": "sigmoid"}),
    "CuDNNGRU": ("GRU", {"activation": "tanh", "recurrent_activation": "sigmoid", "reset_after": True}),
}
_OBJECT_MODULES = {
    "_initializer": "initializers",
    "_regularizer": "regularizers",
    "_constraint": "constraints",
}


class BlockedError(Exception):
    """The cause is on `Supplied`'s list of problems."""


@dataclass(eq=False)
class Part:
    """An old layer with its new one. `children` are in the order in which their weights were saved."""

    spec: Spec
    layer: Layer
    children: list["Part"] = field(default_factory=list)
    # Keras's own layer, which does as well where no mask arrives.
    without_masks: Layer = None


@dataclass
class Context:
    old: OldModel
    keras: ModuleType
    kept: ModuleType
    supplied: Supplied
    notes: list[str]
    # Of training.
    gaps: list[Gap] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.supplied.kept = self.kept
        self.is_keras_3 = hasattr(self.keras, "ops")
        self.has_masks = any(
            spec["class_name"].rpartition(">")[2] in ("Masking", *self.supplied.members)
            or (isinstance(spec["config"], dict) and spec["config"].get("mask_zero"))
            for spec in specs_in(self.old.spec)
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def new_name(self, name: str | None) -> str | None:
        if name and self.is_keras_3 and "/" in name:
            self.note('Keras 3 allows no "/" in a layer\'s name, so each became "_".')
            return name.replace("/", "_")
        return name


def mark_kept_layers(model: Spec) -> None:
    """They get the bare names of their classes, which are mostly those of Keras's own."""
    for outer in list(specs_in(model)):
        held = (outer["config"].get(key) or () for key in ("layers", "layer", "backward_layer"))
        for spec in (each for part in held for each in (part if isinstance(part, list) else [part]) if each):
            package, _, name = spec["class_name"].rpartition(">")
            if package == PACKAGE:
                spec.update({"class_name": name, IS_KEPT: True})


def on_any_device(spec: Spec) -> Spec:
    """The layer that computes what a CuDNN one did."""
    name, config = _CUDNN.get(spec["class_name"], (spec["class_name"], {}))
    return {**spec, "class_name": name, "config": {**spec["config"], **config}} if config else spec


def new_part(spec: Spec, context: Context, part_of: Callable[[Spec], Part]) -> Part:
    """`part_of` makes the layers inside this one."""
    name, old = spec["class_name"], context.old
    if spec.get(IS_KEPT):
        config, children = _arguments(spec, context, part_of)
        if context.is_keras_3:
            _for_keras_3(name, config)
        if name == "BatchNormalization":
            (config["axis"],) = tf.nest.flatten(config["axis"])
        return Part(spec, getattr(context.kept, name)(**config), children)
    if context.supplied.overrides(name) or not is_built_in(name, old.is_tf_keras, old.is_from_tensorflow_2):
        own = context.supplied.get(name, f"the class of the layer {spec['config'].get('name')!r}")
        config, children = _arguments(spec, context, part_of)
        if own is None:
            raise BlockedError
        # Its `from_config` expects to find inner layers described.
        for key in ("layer", "cell"):
            if isinstance(config.get(key), context.keras.layers.Layer):
                config[key] = context.keras.layers.serialize(config[key])
        with context.keras.saving.custom_object_scope(context.supplied.used):
            return Part(spec, own.from_config(config))
    if name in ("Lambda", "TensorFlowOpLayer"):
        return Part(spec, _lambda(spec, context))
    config, children = _arguments(on_any_device(spec), context, part_of)
    name = on_any_device(spec)["class_name"]
    if context.is_keras_3:
        name = _for_keras_3(name, config)
    if not hasattr(context.keras.layers, name) or name == "DenseFeatures":
        other = "; --to tf-keras keeps it" if name.startswith("LocallyConnected") else ""
        raise ValueError(f"today's Keras has no such layer. Supply a class of this name{other}")
    layer, plain = _layer(name, config, context)
    return Part(spec, layer, children, plain)


def _lambda(spec: Spec, context: Context) -> Layer:
    config = spec["config"]
    common = {"name": context.new_name(config["name"]), "dtype": _dtype(config, context)}
    if spec["class_name"] == "TensorFlowOpLayer":
        return context.kept.Lambda(lambda_layers.formula_of_op(config), **common)
    if config["function"][0] == lambda_layers.FORMULA:
        return context.kept.Lambda(**lambda_layers.lambda_arguments(config), **common)
    if context.supplied.has_problems:
        raise BlockedError
    arguments = lambda_layers.supplied_lambda_arguments(config, context.supplied)
    return context.keras.layers.Lambda(**arguments, **common)


def _dtype(config: dict[str, Any], context: Context) -> str:
    """A first layer's was that of the model's input."""
    own = config.get("dtype")
    if context.old.is_from_tensorflow_2 and own:
        return own["config"]["name"] if isinstance(own, dict) else own
    is_own = isinstance(own, str) and own.startswith("float") and context.old.is_tf_keras
    return str(own) if is_own else context.old.floatx


def _arguments(spec: Spec, context: Context, part_of: Callable[[Spec], Part]) -> tuple[Any, list[Part]]:
    config: dict[str, Any] = {}
    children = []
    for key, value in spec["config"].items():
        if key in _NO_EFFECT:
            continue
        if key in ("layer", "backward_layer", "cell", "cells") and value:
            made = [part_of(each) for each in (value if isinstance(value, list) else [value])]
            children += made
            config[key] = [part.layer for part in made] if isinstance(value, list) else made[0].layer
        else:
            config[key] = _value(key, value, context, part_of)
    config.update(name=context.new_name(config.get("name")), dtype=_dtype(config, context))
    if config.get("activity_regularizer") and not context.old.is_tf_keras:
        config["activity_regularizer"] = context.kept.SummedOverBatch(config["activity_regularizer"])
    return config, children


def _value(key: str, value: Any, context: Context, part_of: Callable[[Spec], Part]) -> Any:
    if value and key in ("activation", "recurrent_activation"):
        return part_of(value).layer if isinstance(value, dict) else _activation(value, context)
    for suffix, module in _OBJECT_MODULES.items():
        if value and key.endswith(suffix):
            return _weight_helper(value, module, context)
    return _plain(value)


def _plain(value: Any) -> Any:
    """JSON made lists of tuples, and Keras dictionaries of arrays."""
    if isinstance(value, dict) and value.get("type") == "ndarray":
        return value["value"]
    return tuple(map(_plain, value)) if isinstance(value, list) else value


def _activation(name: str, context: Context) -> Any:
    later = [
        names
        for first, names in LATER_ACTIVATIONS.items()
        if context.old.tensorflow in behaviours.Span(first)
    ]
    if any(name in names for names in later) and not context.supplied.overrides(name):
        return name.removesuffix("_v2")
    if context.supplied.overrides(name) or name not in ACTIVATIONS:
        return context.supplied.get(name, "an activation")
    return context.kept.hard_sigmoid if name == "hard_sigmoid" and context.is_keras_3 else ACTIVATIONS[name]


def _weight_helper(saved: Any, module_name: str, context: Context) -> Any:
    """An initializer, a regularizer or a constraint."""
    name, config = (saved, None) if isinstance(saved, str) else (saved["class_name"], dict(saved["config"]))
    found = (
        None if context.supplied.overrides(name) else getattr(getattr(context.keras, module_name), name, None)
    )
    if not isinstance(found, type):
        own = context.supplied.get(name, f"one of the {module_name}")
        return own(**(config or {})) if isinstance(own, type) else own
    config = {key: _plain(value) for key, value in (config or {}).items() if key != "dtype"}
    if config.get("distribution") == "normal":
        config["distribution"] = "truncated_normal"
    return found(**config)


def _for_keras_3(name: str, config: dict[str, Any]) -> str:
    """Changes `config` to today's keywords, and gives today's name."""
    drops_by_gate = name in ("LSTM", "GRU") and config.get("dropout") and config.get("implementation", 1) != 2
    for key in (*_NO_EFFECT_IN_KERAS_3, *(key for key in _SWITCHES if not config.get(key))):
        config.pop(key, None)
    if drops_by_gate:
        config["implementation"] = 1
    if name.startswith(("Separable", "Depthwise")):
        for key in ("kernel_initializer", "kernel_regularizer", "kernel_constraint", "groups"):
            config.pop(key, None)
    if name.endswith("Transpose"):
        config.pop("groups", None)
    if name == "LeakyReLU":
        config["negative_slope"] = config.pop("alpha")
    if name == "LayerNormalization":
        config["axis"] = list(config["axis"]) if isinstance(config["axis"], tuple) else config["axis"]
    if name == "SyncBatchNormalization":
        config["synchronized"] = True
        return "BatchNormalization"
    if name == "ThresholdedReLU":
        config["threshold"] = config.pop("theta")
        return "ReLU"
    return name


def _has_small_epsilon(config: dict[str, Any]) -> bool:
    return bool(config.get("epsilon", 1) < LEAST_FUSED_EPSILON)


def _later_batch_normalization(config: dict[str, Any], context: Context) -> Layer:
    """Keras 3's own does as well for vectors and sequences, if it has no mask to heed."""
    layouts = (spec["config"].get("data_format") for spec in specs_in(context.old.spec))
    is_for_images = config["axis"] not in (1, 2) or "channels_first" in layouts
    ignores_mask = context.has_masks and context.old.had(behaviours.NORMALIZATION_WITHOUT_MASK)
    is_raised = _has_small_epsilon(config) and context.old.had(behaviours.FUSED_EPSILON_IN_LAYERS)
    if ignores_mask or (is_for_images and (context.is_keras_3 or is_raised)):
        return context.kept.BatchNormalization(
            **config, debias=False, sample_variance=False, as_in_tensorflow_2=True, fused_epsilon=is_raised
        )
    return context.keras.layers.BatchNormalization(**config)


def _layer(name: str, config: dict[str, Any], context: Context) -> tuple[Layer, Layer]:
    """The layer, and perhaps one that does as well without masks."""
    kept, old, plain = context.kept, context.old, getattr(context.keras.layers, name)
    if name in ("GRU", "GRUCell"):
        config.setdefault("reset_after", False)
    # It is an argument of the call now: tf-keras still takes it here, but does not save it.
    config.pop("causal", None)
    if name == "Flatten":
        config.setdefault("data_format", "channels_last")
    if name == "BatchNormalization":
        axes = config["axis"] if isinstance(config["axis"], tuple) else (config["axis"],)
        if len(axes) > 1 or config.get("renorm"):
            return plain(**{**config, "axis": list(axes) if len(axes) > 1 else axes[0]}), None
        if old.is_from_tensorflow_2:
            return _later_batch_normalization({**config, "axis": axes[0]}, context), None
        is_sampled = not old.is_tf_keras and old.version >= (2, 1, 3)
        return kept.BatchNormalization(
            **{**config, "axis": axes[0]},
            debias=is_sampled and old.version < (2, 3),
            sample_variance=is_sampled,
            fused_variance=is_sampled or old.is_tf_keras,
            fused_epsilon=_has_small_epsilon(config) and (is_sampled or old.is_tf_keras),
        ), None
    if name == "UpSampling2D" and config.get("interpolation") == "bilinear" and not old.is_tf_keras:
        return kept.UpSampling2D(**config), None
    if name == "ActivityRegularization" and not old.is_tf_keras:
        return kept.ActivityRegularization(**config), None
    if name == "Bidirectional" and context.has_masks and (context.is_keras_3 or not old.is_tf_keras):
        return kept.Bidirectional(**config, zero_output_for_mask=old.is_tf_keras), None
    if name == "Softmax" and context.has_masks and old.had(behaviours.SOFTMAX_WITHOUT_MASK):
        # Today's gives masked steps no probability.
        function, common = f"lambda x: K.softmax(x, {int(config['axis'])})", {"name": config["name"]}
        return kept.Lambda(function, mask="lambda x, mask: mask", **common), plain(**config)
    if not context.is_keras_3:
        return plain(**config), None
    if name in RECURRENT and (context.has_masks or "implementation" in config):
        if name in ("LSTM", "GRU") and context.has_masks:
            config["use_cudnn"] = False  # which takes only padding at the end
        return getattr(kept, name)(**config), None
    if name == "TimeDistributed" and (
        context.has_masks
        or type(config["layer"]) is not context.keras.layers.Dense
        or config["layer"].activity_regularizer
    ):
        return kept.TimeDistributed(**config), None
    if name in _MERGES and context.has_masks:
        return kept.Merge(name.lower(), **config), plain(**config)
    return plain(**config), None
