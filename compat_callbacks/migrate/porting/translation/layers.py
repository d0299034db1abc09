"""`tf.layers`, and the layers of contrib and slim."""

import functools
import re

from ....old_apis.recorded import Signature
from .calls import MADE, Argument, Bound, Today, call_text
from .entries import renames, spells
from .initializers import GLOROT
from .ops import rate_of

_NAMING = "name scope reuse variables_collections outputs_collections"
_CONVOLUTION = "filters kernel_size strides padding data_format dilation_rate"
# The function of tf.layers -> its class there and in Keras, and the arguments that give its shape.
_WITH_KERNELS = {
    "dense": ("Dense", "units"),
    **{f"conv{rank}d": (f"Conv{rank}D", _CONVOLUTION) for rank in (1, 2, 3)},
    **{f"conv{rank}d_transpose": (f"Conv{rank}DTranspose", _CONVOLUTION) for rank in (2, 3)},
    **{
        f"separable_conv{rank}d": (f"SeparableConv{rank}D", f"{_CONVOLUTION} depth_multiplier")
        for rank in (1, 2)
    },
}
_OF_CONTRIB = (
    "activation_fn normalizer_fn normalizer_params weights_initializer weights_regularizer "
    "biases_initializer biases_regularizer reuse variables_collections outputs_collections trainable scope"
)
_BATCH_NORM = (
    "inputs decay center scale epsilon activation_fn param_initializers param_regularizers "
    "updates_collections is_training reuse variables_collections outputs_collections trainable batch_weights "
    "fused data_format zero_debias_moving_mean scope renorm renorm_clipping renorm_decay adjustment"
)
_BATCH_NORM_OPTIONS = (
    "axis momentum epsilon center scale beta_initializer gamma_initializer moving_mean_initializer "
    "moving_variance_initializer beta_regularizer gamma_regularizer trainable fused"
)


def _dtype(inputs: Argument | None) -> str | None:
    """The weights had the type of the inputs. Keras would cast those to float32."""
    is_other = inputs and inputs.dtype in ("float16", "bfloat16", "float64")
    return f'"{inputs.dtype}"' if inputs and is_other else None


def _made(kind: str, *sizes: str, **options: str | None) -> str:
    made = call_text(kind, *sizes, **options)
    return made if options.get("trainable") in (None, "True") else f"kept.freezable({made})"


def _layer(made: str, noun: str, inputs: Argument | None, **keywords: str | None) -> Today:
    text = call_text(MADE, inputs.text, **keywords) if inputs else MADE
    return Today(text, made=made, noun=noun, is_lazy=True)


def _with_kernels(function: str, call: Bound) -> Today:
    kind, shape = _WITH_KERNELS[function]
    call.drop(_NAMING)
    inputs = call.take("inputs")
    sizes = [call.need(name).text for name in shape.split()[:2]]
    options = {name: call.text(name) for name in (*shape.split()[2:], "activation", "use_bias")}
    for kernel in ("depthwise", "pointwise") if "separable" in function else ("kernel",):
        options[f"{kernel}_initializer"] = call.text(f"{kernel}_initializer") or GLOROT
        options[f"{kernel}_regularizer"] = call.text(f"{kernel}_regularizer")
    options["bias_initializer"] = (
        GLOROT if call.is_none("bias_initializer") else call.text("bias_initializer")
    )
    options |= {name: call.text(name) for name in ("bias_regularizer", "trainable")}
    made = _made(f"keras.layers.{kind}", *sizes, **options, dtype=_dtype(inputs) or call.text("dtype"))
    return _layer(made, re.sub(r"\dd", "", function), inputs)


for _function, (_class, _) in _WITH_KERNELS.items():
    spells(f"layers.{_function}", f"layers.{_class}", makes_object=True)(
        functools.partial(_with_kernels, _function)
    )


@spells("layers.batch_normalization", "layers.BatchNormalization", makes_object=True)
def _batch_normalization(call: Bound) -> Today:
    call.drop(f"{_NAMING} renorm_momentum")
    call.drop_defaults(renorm=False)
    inputs = call.take("inputs")
    options = {name: call.text(name) for name in _BATCH_NORM_OPTIONS.split()}
    made = _made("kept.BatchNorm", **options, dtype=_dtype(inputs) or call.text("dtype"))
    return _layer(made, "batch_norm", inputs, training=call.text("training"))


def _contrib_options(call: Bound, prefix: str = "") -> dict[str, str | None]:
    """The arguments of `kept.ContribBatchNorm`."""
    call.drop(" ".join(prefix + name for name in (*_NAMING.split(), "renorm_decay")))
    defaults = {"renorm": False, "zero_debias_moving_mean": False, "data_format": "NHWC"}
    call.drop_defaults(**{prefix + name: value for name, value in defaults.items()})
    names = "decay center scale epsilon activation_fn param_initializers trainable fused"
    options = {name: call.text(prefix + name) for name in names.split()}
    collection = call.left.get(f"{prefix}updates_collections")
    if collection and collection.dotted == "tensorflow.GraphKeys.UPDATE_OPS":
        call.drop(f"{prefix}updates_collections")
    elif collection and collection.literal is None:
        options["updates_collections"] = "None"
    return options


@spells("contrib.layers.batch_norm", signature=_BATCH_NORM, makes_object=True)
def _contrib_batch_norm(call: Bound) -> Today:
    inputs = call.need("inputs")
    made = _made("kept.ContribBatchNorm", **_contrib_options(call), dtype=_dtype(inputs))
    return _layer(made, "batch_norm", inputs, is_training=call.text("is_training"))


@spells(
    "contrib.layers.layer_norm",
    signature="inputs center scale activation_fn reuse variables_collections outputs_collections trainable "
    "begin_norm_axis begin_params_axis scope",
    makes_object=True,
)
def _layer_norm(call: Bound) -> Today:
    call.drop(_NAMING)
    inputs = call.need("inputs")
    names = ("center", "scale", "activation_fn", "begin_norm_axis", "trainable")
    made = _made("kept.LayerNorm", **{name: call.text(name) for name in names}, dtype=_dtype(inputs))
    return _layer(made, "layer_norm", inputs)


def _contrib_layer(kind: str, default_activation: str | None, call: Bound) -> Today:
    call.drop(_NAMING)
    inputs, sizes = call.need("inputs"), [call.need("num_outputs").text]
    options: dict[str, str | None] = {}
    if kind != "Dense":
        sizes.append(call.need("kernel_size").text)
        call.drop_defaults(data_format="NHWC")
        options = {"strides": call.text("stride"), "padding": call.text("padding") or '"same"'}
        options["dilation_rate"] = call.text("rate")
    activation = None if call.is_none("activation_fn") else call.text("activation_fn") or default_activation
    normalizer = call.take("normalizer_fn")
    if normalizer or call.is_none("biases_initializer"):
        call.drop("biases_initializer biases_regularizer")
        options["use_bias"] = "False"
    options |= {
        "activation": None if normalizer else activation,
        "kernel_initializer": call.text("weights_initializer") or GLOROT,
        "kernel_regularizer": call.text("weights_regularizer"),
        "bias_initializer": call.text("biases_initializer"),
        "bias_regularizer": call.text("biases_regularizer"),
        "trainable": call.text("trainable"),
        "dtype": _dtype(inputs),
    }
    made, noun = _made(f"keras.layers.{kind}", *sizes, **options), "dense" if kind == "Dense" else "conv"
    if normalizer:
        parts = [made, "kept.ContribBatchNorm", *filter(None, [activation])]
        return _normalized(call, normalizer, inputs, parts, noun)
    call.drop(" ".join(name for name in call.left if name.startswith("normalizer_")))
    return _layer(made, noun, inputs)


def _normalized(call: Bound, normalizer: Argument, inputs: Argument, parts: list[str], noun: str) -> Today:
    if not re.fullmatch(r"tensorflow\.contrib\.[\w.]+\.batch_norm", normalizer.dotted or ""):
        raise call.refusal(
            "is ported only with contrib's `batch_norm` as `normalizer_fn`", "call the normalizer after it"
        )
    # The options go with the call, as `normalizer_params` may hold the tensor `is_training`.
    scoped = _contrib_options(call, "normalizer_fn.") | {
        "is_training": call.text("normalizer_fn.is_training")
    }
    text = call_text(MADE, inputs.text, *filter(None, [call.text("normalizer_params")]), **scoped)
    return Today(text, made=call_text("kept.Normalized", *parts), noun=noun, is_lazy=True)


_CONTRIB_CONVOLUTION = "inputs num_outputs kernel_size stride padding data_format"
for _names, _kind, _start, _activation in (
    ("fully_connected relu", "Dense", "inputs num_outputs", "tf.nn.relu"),
    ("linear", "Dense", "inputs num_outputs", None),
    ("conv1d convolution1d", "Conv1D", f"{_CONTRIB_CONVOLUTION} rate", "tf.nn.relu"),
    ("conv2d convolution2d", "Conv2D", f"{_CONTRIB_CONVOLUTION} rate", "tf.nn.relu"),
    ("conv3d convolution3d", "Conv3D", f"{_CONTRIB_CONVOLUTION} rate", "tf.nn.relu"),
    ("conv2d_transpose convolution2d_transpose", "Conv2DTranspose", _CONTRIB_CONVOLUTION, "tf.nn.relu"),
):
    spells(
        *(f"contrib.layers.{name}" for name in _names.split()),
        signature=f"{_start} {_OF_CONTRIB}",
        makes_object=True,
    )(functools.partial(_contrib_layer, _kind, _activation))


def _pooling(function: str, call: Bound) -> Today:
    call.drop(_NAMING)
    call.drop_defaults(data_format="channels_last")
    call.drop_defaults(data_format="NHWC")
    inputs, size = call.need("inputs").text, call.need("pool_size", "kernel_size").text
    strides, given = call.text("strides", "stride") or "2", call.take("padding")
    if given is None or isinstance(given.literal, str):
        padding = f'"{given.literal if given else "valid"}"'.upper()
    else:
        padding = f"{given.operand}.upper()"
    return Today(call_text(f"tf.nn.{function}", inputs, ksize=size, strides=strides, padding=padding))


for _old, _new in {"max": "max", "average": "avg"}.items():
    for _rank in (1, 2, 3):
        spells(f"layers.{_old}_pooling{_rank}d")(functools.partial(_pooling, f"{_new}_pool{_rank}d"))
    spells(
        f"contrib.layers.{_new}_pool2d",
        signature="inputs kernel_size stride padding data_format outputs_collections scope",
    )(functools.partial(_pooling, f"{_new}_pool2d"))


def _dropped_out(call: Bound, rate: str, training: Argument | None, by_default: bool) -> Today:
    call.drop(_NAMING)
    inputs, rest = call.need("inputs").text, {name: call.text(name) for name in ("noise_shape", "seed")}
    if training.literal is True if training else by_default:
        return Today(call_text("tf.nn.dropout", inputs, rate=rate, **rest))
    flag = training.text if training else "False"
    return Today(call_text("kept.dropout", inputs, rate=rate, training=flag, **rest))


@spells("layers.dropout")
def _dropout(call: Bound) -> Today:
    return _dropped_out(call, call.text("rate") or "0.5", call.take("training"), by_default=False)


@spells(
    "contrib.layers.dropout",
    signature="inputs keep_prob noise_shape is_training outputs_collections scope seed",
)
def _contrib_dropout(call: Bound) -> Today:
    keep_prob = call.take("keep_prob")
    rate = rate_of(keep_prob) if keep_prob else "0.5"
    return _dropped_out(call, rate, call.take("is_training"), by_default=True)


@spells("layers.flatten", name="kept.flatten")
@spells("contrib.layers.flatten", signature="inputs outputs_collections scope", name="kept.flatten")
def _flatten(call: Bound) -> Today:
    call.drop(_NAMING)
    call.drop_defaults(data_format="channels_last")
    return Today(call.written("kept.flatten", Signature(("inputs",))))


@spells(
    "contrib.layers.one_hot_encoding",
    signature="labels num_classes on_value off_value outputs_collections scope",
)
def _one_hot_encoding(call: Bound) -> Today:
    call.drop(_NAMING)
    today = Signature.parse("indices depth on_value off_value")
    return Today(call.written("tf.one_hot", today, {"labels": "indices", "num_classes": "depth"}))


renames("contrib.layers.softmax", "tf.nn.softmax", "logits", "scope", signature="logits scope")
