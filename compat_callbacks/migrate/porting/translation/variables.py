"""Making variables, and assigning to them."""

import functools

from ....old_apis.recorded import Signature
from .calls import MADE, Bound, Today, call_text
from .entries import spells

_PLACEMENT = "collections caching_device use_resource"


@spells("Variable", name="tf.Variable", makes_object=True)
def _variable(call: Bound) -> Today:
    call.drop(f"{_PLACEMENT} expected_shape")
    call.drop_defaults(validate_shape=True)
    made = call.written("tf.Variable", Signature.parse("initial_value trainable * name dtype shape"))
    return Today(MADE, made=made, noun="variable")


@spells("get_variable", makes_object=True)
def _get_variable(call: Bound) -> Today:
    call.drop(_PLACEMENT)
    call.drop_defaults(validate_shape=True)
    shape, initializer = call.text("shape"), call.text("initializer")
    rest = {name: call.text(name) for name in ("dtype", "trainable", "regularizer", "name")}
    if initializer and not shape and not rest["regularizer"]:
        made = call_text("tf.Variable", initializer, **rest)
    else:
        made = call_text("kept.variable", shape or "None", *filter(None, [initializer]), **rest)
    return Today(MADE, made=made, noun="variable")


@spells("train.get_or_create_global_step", "train.create_global_step", makes_object=True)
def _global_step(call: Bound) -> Today:
    call.drop("graph")
    made = 'tf.Variable(0, dtype=tf.int64, trainable=False, name="global_step")'
    return Today(MADE, made=made, noun="global_step")


def _method(name: str, call: Bound) -> Today:
    call.drop("use_locking name")
    call.drop_defaults(validate_shape=True)
    method = f"{call.need('ref').operand}.{name}"
    if name.startswith("assign"):
        return Today(call_text(method, call.need("value").text))
    indices, updates = call.need("indices").text, call.need("updates").text
    if name.startswith("scatter_nd"):
        return Today(call_text(method, indices, updates))
    return Today(call_text(method, call_text("tf.IndexedSlices", updates, indices)))


for _name in (
    *("assign", "assign_add", "assign_sub"),
    *(f"scatter_{kind}" for kind in ("update", "add", "sub", "mul", "div", "min", "max")),
    *(f"scatter_nd_{kind}" for kind in ("update", "add", "sub")),
):
    spells(_name)(functools.partial(_method, _name))
