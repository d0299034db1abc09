"""Initializers and regularizers. None is Keras's own initializer, which repeats its numbers when shared."""

import functools

from ....old_apis.recorded import Signature
from .calls import Bound, Today, call_text
from .entries import renames, spells

GLOROT = "kept.GlorotUniform()"

# A variable's own dtype always replaced an initializer's.
renames("zeros_initializer", "tf.zeros_initializer", "", "dtype")
renames("ones_initializer", "tf.ones_initializer", "", "dtype")
renames("constant_initializer", "tf.constant_initializer", "value", "dtype verify_shape")
renames("truncated_normal_initializer", "kept.TruncatedNormal", "mean stddev seed", "dtype")
renames("glorot_uniform_initializer", "kept.GlorotUniform", "seed", "dtype")
renames("glorot_normal_initializer", "kept.GlorotNormal", "seed", "dtype")
renames("keras.initializers.glorot_uniform", "kept.GlorotUniform", "seed", signature="seed")
renames("keras.initializers.glorot_normal", "kept.GlorotNormal", "seed", signature="seed")
renames("variance_scaling_initializer", "kept.VarianceScaling", "scale mode distribution seed", "dtype")
renames("orthogonal_initializer", "kept.Orthogonal", "gain seed", "dtype")


def _random(kind: str, first: str, second: str, call: Bound) -> Today:
    call.drop("dtype")
    if "seed" in call.left and not call.is_none("seed"):  # today's draws other numbers from a seed
        return call.respelt(f"kept.Random{kind.title()}", Signature((first, second, "seed")))
    name = f"tf.random_{kind}_initializer"
    if all(each in call.left and not call.is_none(each) for each in (first, second)):
        return call.respelt(name, Signature((first, second, "seed")))
    return Today(call_text(name, **{first: call.text(first) or "0.0", second: call.text(second) or "1.0"}))


for _kind, _parameters in {"normal": ("mean", "stddev"), "uniform": ("minval", "maxval")}.items():
    spells(f"random_{_kind}_initializer", name=f"kept.Random{_kind.title()}")(
        functools.partial(_random, _kind, *_parameters)
    )


def _by_fan_in(scale: str, distribution: str, call: Bound) -> Today:
    arguments = (scale, '"fan_in"', f'"{distribution}"')
    return Today(call_text("kept.VarianceScaling", *arguments, seed=call.text("seed")))


for _author, _scale in {"he": "2.0", "lecun": "1.0"}.items():
    for _kind, _distribution in {"normal": "truncated_normal", "uniform": "uniform"}.items():
        _path = f"initializers.{_author}_{_kind}"
        spells(_path, f"keras.{_path}", signature="seed")(
            functools.partial(_by_fan_in, _scale, _distribution)
        )

_DISTRIBUTIONS: dict[object, str | None] = {True: '"uniform"', False: '"contrib_normal"'}


@spells(
    "contrib.layers.xavier_initializer",
    "contrib.layers.xavier_initializer_conv2d",
    signature="uniform seed dtype",
)
def _xavier(call: Bound) -> Today:
    call.drop("dtype")
    call.drop_defaults(uniform=True)
    if distribution := call.choice("uniform", _DISTRIBUTIONS):
        arguments = ("1.0", '"fan_avg"', distribution)
        return Today(call_text("kept.VarianceScaling", *arguments, seed=call.text("seed")))
    return Today(call_text("kept.GlorotUniform", seed=call.text("seed")))


@spells("contrib.layers.variance_scaling_initializer", signature="factor mode uniform seed dtype")
def _variance_scaling(call: Bound) -> Today:
    call.drop("dtype")
    mode = call.choice("mode", {mode: f'"{mode.lower()}"' for mode in ("FAN_IN", "FAN_OUT", "FAN_AVG")})
    distribution = call.choice("uniform", _DISTRIBUTIONS) or '"contrib_normal"'
    arguments = (call.text("factor") or "2.0", mode or '"fan_in"', distribution)
    return Today(call_text("kept.VarianceScaling", *arguments, seed=call.text("seed")))


def _scale_of(call: Bound, name: str, is_halved: bool) -> str:
    call.drop("scope")
    if not (scale := call.take(name)):
        return "0.5" if is_halved else "1.0"
    if scale.is_tensor:
        raise call.refusal("is ported only with a number as its scale", "add the penalty to the loss by hand")
    return f"{scale.operand} / 2" if is_halved else scale.text


@spells("contrib.layers.l1_regularizer", signature="scale scope")
def _l1(call: Bound) -> Today:
    return Today(f"keras.regularizers.L1({_scale_of(call, 'scale', False)})")


@spells("contrib.layers.l2_regularizer", signature="scale scope")
def _l2(call: Bound) -> Today:
    return Today(f"keras.regularizers.L2({_scale_of(call, 'scale', True)})")


@spells("contrib.layers.l1_l2_regularizer", signature="scale_l1 scale_l2 scope")
def _l1_l2(call: Bound) -> Today:
    scales = _scale_of(call, "scale_l1", False), _scale_of(call, "scale_l2", True)
    return Today(call_text("keras.regularizers.L1L2", *scales))


def _of_keras(kind: str, call: Bound) -> Today:
    return Today(f"keras.regularizers.{kind.upper()}({call.text('l') or '0.01'})")


for _kind in ("l1", "l2"):
    spells(f"keras.regularizers.{_kind}", signature="l")(functools.partial(_of_keras, _kind))
