"""The functions of `keras.backend` that compute, and what says the same in Keras 3."""

import ast

from ....old_apis.keras_names import IN_TENSORFLOW
from ....old_apis.renames import BACKEND_TO_OPS
from ...source.models import is_symbolic
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_DEFAULT_AXES = {**dict.fromkeys(("argmax", "argmin", "concatenate", "expand_dims"), -1), "cumsum": 0}
_SHARED_KEYWORDS = {"axis", "keepdims", "dtype"}
_NEVER_NEGATIVE = ("square", "abs", "absolute", "exp", "epsilon", "var", "std", "sqrt", "relu", "sigmoid")
_KEEPING_THE_SIGN = ("sum", "mean", "max", "min", "prod")


def left_the_backend(name: str) -> str:
    return f"`{name}` has left `keras.backend`"


def _calls(script: Script, *names: str) -> list[Call]:
    """Those that need a rewrite, and whose arguments show."""
    return [
        call
        for call in script.calls(*(f"backend.{name}" for name in names))
        if not call.is_opaque
        and call.reference
        and call.reference.keras
        and (call.reference.keras.package != IN_TENSORFLOW or script.had(behaviours.KERAS_2))
    ]


def _done(fix: Fix, call: Call) -> Findings:
    yield fix.finding(idioms.BACKEND_MATH, call.node, left_the_backend(call.short_name))


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2)
def assignments(script: Script) -> Findings:
    """`tf.keras.backend` has these too, but there they fail on the variables of Keras 3."""
    for call in script.calls("backend.set_value", "backend.batch_set_value"):
        message = left_the_backend(call.short_name)
        if call.short_name == "set_value" and len(call.node.args) == 2:
            fix = Fix(script).remove(call, variable := call.arguments[0])
            fix.replace(call.node.func, f"{script.operand(variable.value)}.assign")
            yield fix.finding(idioms.BACKEND_MATH, call.node, message)
        else:
            yield report(idioms.BACKEND_MATH, call.node, f"{message}: use each variable's `assign`")


@rule("keras3", Phase.NAMES)
def roots(script: Script) -> Findings:
    """`K.sqrt` took 0 in place of a negative number."""
    for call in (call for call in _calls(script, "sqrt") if call.node.args):
        fix, square = Fix(script).redirect(call, "keras.ops.sqrt"), call.node.args[0]
        if not _is_never_negative(script, square):
            fix.enclose(square, "keras.ops.maximum", ", 0.0")
        yield from _done(fix, call)


def _is_never_negative(script: Script, node: ast.expr, depth: int = 0) -> bool:
    def holds(part: ast.expr) -> bool:
        return depth < 8 and _is_never_negative(script, part, depth + 1)

    value = script.values.evident(node)
    home, _, name = script.name_of(value).rpartition(".")
    match value:
        case ast.Constant(int() | float() as number):
            return number >= 0
        case ast.BinOp(left, ast.Add() | ast.Mult() | ast.Div(), right):
            return holds(left) and holds(right)
        case ast.BinOp(_, ast.Pow(), ast.Constant(2)):
            return True
        case ast.Call(args=arguments) if home in ("backend", "ops", "keras.ops"):
            if name == "maximum":
                return any(map(holds, arguments))
            return name in _NEVER_NEGATIVE or (name in _KEEPING_THE_SIGN and any(map(holds, arguments[:1])))
    return False


@rule("keras3", Phase.NAMES)
def shapes(script: Script) -> Findings:
    for call in (call for call in _calls(script, "int_shape", "ndim", "shape") if call.node.args):
        fix, tensor, user = Fix(script), call.node.args[0], script.parent(call.node)
        index = user.slice if isinstance(user, ast.Subscript) and user.value is call.node else None
        is_one_size = isinstance(script.values.constant(getattr(index, "operand", index)), int)
        if call.short_name == "shape":
            # `ops.shape` is a tuple, in which a model's tensor has None.
            if is_one_size and not is_symbolic(script, tensor):
                yield from _done(fix.redirect(call, "keras.ops.shape"), call)
        elif call.short_name == "int_shape" and is_one_size:
            yield from _done(fix.replace(call.node, f"{script.operand(tensor)}.shape"), call)
        else:
            function = "builtins.len" if call.short_name == "ndim" else "builtins.tuple"
            yield from _done(fix.redirect(call, function).follow(tensor, ".shape"), call)


@rule("keras3", Phase.NAMES)
def to_ops(script: Script) -> Findings:
    for call in _calls(script, *BACKEND_TO_OPS):
        # `ops.clip` needs both bounds, and `ops.relu` has no options.
        is_open = call.short_name == "clip" and None in map(script.values.constant, call.node.args)
        has_options = call.short_name == "relu" and len(call.node.args) > 1
        if is_open or has_options or {keyword.arg for keyword in call.node.keywords} - _SHARED_KEYWORDS:
            continue
        fix, new = Fix(script), BACKEND_TO_OPS[call.short_name]
        match call.node.args:
            case [ast.Attribute(attr="lr" | "learning_rate" | "iterations") as scalar] if (
                new == "convert_to_numpy"
            ):
                # `ops` would give an array without axes, which `LearningRateScheduler` and `round` refuse.
                fix.replace(call.node, f"{script.source(scalar)}.numpy()")
            case _:
                fix.redirect(call, f"keras.ops.{new}")
        if call.short_name in _DEFAULT_AXES:
            fix.default(call, {"axis": _DEFAULT_AXES[call.short_name]})
        yield from _done(fix, call)


@rule("keras3", Phase.NAMES)
def normalized(script: Script) -> Findings:
    """`ops.normalize` has another floor for the norm."""
    for call in _calls(script, "l2_normalize"):
        if not any(is_symbolic(script, tensor) for tensor in call.node.args[:1]):
            yield from _done(Fix(script).redirect(call, "tensorflow.math.l2_normalize"), call)
