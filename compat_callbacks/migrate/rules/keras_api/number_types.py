"""Functions whose results have another type in Keras 3."""

import ast

from ....old_apis.tensorflow_names import v1_name
from .. import Findings, Fix, Script, behaviours, idioms, rule

_WRITERS = ("numpy.save", "numpy.savez", "numpy.savez_compressed", "pickle.dump")


def _where_types_matter(script: Script) -> set[ast.AST]:
    """All that goes into an op, a file or a `dtype`. A model casts its own inputs and targets."""
    values = [node.value for node in script.attributes("dtype", "nbytes", "itemsize", "tobytes", "tofile")]
    for call in script.calls():
        if call.name.startswith("backend.") or v1_name(call.name) or call.name in _WRITERS:
            values += [argument.value for argument in call.arguments]
    return {part for value in values for part in script.values.ingredients(value)}


@rule("keras3", keeps=behaviours.KERAS_2, mentions=("to_categorical",))
def one_hot_rows(script: Script) -> Findings:
    calls = list(script.calls("utils.to_categorical"))
    exposed = _where_types_matter(script) if calls else set()
    for call in calls:
        fix, dtype = Fix(script), call.get("dtype")
        if dtype:
            fix.remove(call, dtype)
        elif call.node not in exposed or getattr(script.parent(call.node), "attr", "") == "astype":
            continue
        fix.follow(
            call.node, f".astype({script.source(dtype.value) if dtype else script.literal('float32')})"
        )
        yield fix.finding(
            idioms.KERAS3_DEFAULTS, call.node, "in Keras 3 `to_categorical` always gives doubles"
        )


def _gives_integers(script: Script, node: ast.expr) -> bool:
    match script.values.evident(node):
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            return all(_gives_integers(script, side) for side in (left, right))
        case ast.Constant(value):
            return type(value) is int
        case ast.Call(args=arguments, keywords=keywords) as made if name := script.name_of(made):
            operation = name.rpartition(".")[2]
            if operation in ("abs", "sum", "reduce_sum", "square", "flatten", "reshape", "max", "min"):
                return bool(arguments) and _gives_integers(script, arguments[0])
            types = [each.value for each in keywords if each.arg == "dtype"]
            types += arguments[1:2] if operation == "cast" else []
            return operation in ("argmax", "argmin", "to_int32", "to_int64") or any(
                "int" in ast.unparse(script.values.evident(each)) for each in types
            )
    return False


@rule("keras3", keeps=behaviours.KERAS_2)
def means_of_integers(script: Script) -> Findings:
    for call in script.calls("backend.mean"):
        if (values := call.value("x")) and _gives_integers(script, values):
            reason = "A mean of integers was cut to an integer, which `keras.ops.mean` does not do"
            fix = Fix(script).redirect(call, "tensorflow.reduce_mean").because(call.node, reason)
            fix.rename_keyword(call, "x", "input_tensor")
            yield fix.finding(
                idioms.BACKEND_MATH, call.node, "in Keras 3 a mean of integers keeps its fraction"
            )
