"""Code that looks at a tensor's class or shape."""

import ast

from ....old_apis.tensorflow_names import v1_name
from .. import Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_TENSOR = ("Tensor", "python.framework.ops.Tensor")
# Those that made a `TensorShape` of their argument. An op that takes its shape as a tensor never took floats.
_SHAPED = {
    **dict.fromkeys(("get_variable", "placeholder", "placeholder_with_default"), "shape"),
    "TensorShape": "dims",
    "layers.dense": "units",
    **dict.fromkeys(("layers.conv1d", "layers.conv2d", "layers.conv3d"), "filters"),
}


def _typed(node: ast.expr) -> ast.expr | None:
    """`x`, for `type(x)` and `x.__class__`."""
    match node:
        case ast.Call(ast.Name("type"), [value]) | ast.Attribute(value, "__class__"):
            return value
    return None


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.ONE_TENSOR_CLASS)
def exact_types(script: Script) -> Findings:
    def is_tensor(node: ast.expr) -> bool:
        return not isinstance(node, ast.Call) and v1_name(script.name_of(node)) in _TENSOR

    message = "a graph's tensors now belong to a subclass of `tf.Tensor`: use `isinstance`"
    for node in script.nodes(ast.Compare):
        sides = [node.left, *node.comparators]
        classes = [each for side in sides for each in (side, *script.values.items(side)) if is_tensor(each)]
        if not classes:
            continue
        value = next(filter(None, map(_typed, sides)), None)
        if value and len(sides) == 2 and classes[0] in sides:
            negation = "not " * isinstance(node.ops[0], ast.IsNot | ast.NotEq)
            code = f"{negation}isinstance({script.source(value)}, {script.source(classes[0])})"
            yield Fix(script).replace(node, code).finding(idioms.TENSOR_TYPE, node, message)
        else:
            yield report(idioms.TENSOR_TYPE, node, message)
    for table in script.nodes(ast.Dict):
        if any(key and is_tensor(key) for key in table.keys):
            yield report(idioms.TENSOR_TYPE, table, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def asked_lengths(script: Script) -> Findings:
    for node in script.nodes(ast.Call):
        match node:
            case ast.Call(
                ast.Name("hasattr"), [ast.Attribute(attr="input" | "output") as end, ast.Constant("__len__")]
            ):
                fix = Fix(script).replace(node, f"isinstance({script.source(end)}, (list, tuple))")
                yield fix.finding(idioms.TENSOR_TYPE, node, "a single tensor now has a `__len__` too")


@rule("compat", keeps=behaviours.TENSORFLOW_1)
def sizes(script: Script) -> Findings:
    for call in script.v1_calls(*_SHAPED):
        shape = call.value(_SHAPED[v1_name(call.name)])
        for size in getattr(shape, "elts", [shape] * (shape is not None)):
            if any(map(_is_no_integer, script.values.origins(size))):
                fix = Fix(script).wrap(size, "int(", ")")
                yield fix.finding(idioms.SHAPE_SIZES, size, "a size can no longer be a float or a boolean")


def _is_no_integer(node: ast.expr) -> bool:
    match node:
        case ast.Constant(bool() | float()) | ast.BinOp(op=ast.Div()):
            return True
        case ast.BinOp(left, _, right):
            return _is_no_integer(left) or _is_no_integer(right)
    return False


@rule("compat", keeps=behaviours.TENSORFLOW_1)
def compared_shapes(script: Script) -> Findings:
    def is_shape(node: ast.expr) -> bool:
        match script.values.evident(node):
            case ast.Call(ast.Attribute(attr="get_shape")):
                return True
            case ast.Attribute(tensor, "shape"):
                return any(v1_name(script.name_of(each)) for each in script.values.origins(tensor))
        return False

    def may_be_open(node: ast.expr) -> bool:
        written = getattr(script.values.evident(node), "elts", None)
        return written is None or any(script.values.constant(size) is None for size in written)

    for node in script.nodes(ast.Compare):
        sides, parent = [node.left, *node.comparators], script.parent(node)
        if not isinstance(node.ops[0], ast.Eq | ast.NotEq) or not any(map(is_shape, sides)):
            continue
        is_minded = isinstance(parent, ast.BoolOp) and "is_fully_defined" in ast.unparse(parent)
        if all(map(may_be_open, sides)) and not (is_minded or isinstance(parent, ast.Assert)):
            message = (
                "shapes with an unknown size always differed, and can now be equal: "
                "test `is_fully_defined()` too, to take the old branch"
            )
            yield report(idioms.SHAPE_EQUALITY, node, message)
