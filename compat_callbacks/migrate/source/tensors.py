"""Follows the tensors of the functional API through a script that computes with them."""

import ast
import collections
import functools
from collections.abc import Iterable, Iterator

from ...sources.scopes import Function
from .calls import Call
from .script import Script
from .values import is_self

GRADIENTS = ("backend.gradients", "tensorflow.gradients", "tensorflow.compat.v1.gradients")
_SOURCES = ("Input", "placeholder", "held_input", "get_input_at", "get_output_at")
_ENDS = ("input", "inputs", "output", "outputs")
_WEIGHTS = ("kernel", "recurrent_kernel", "bias", "embeddings", "weights", "trainable_weights")
# These take a tensor, and give something else.
DESCRIPTIONS = ("shape", "get_shape", "int_shape", "dtype", "name", "ndim", "is_keras_tensor")
_NO_TENSORS = ("Model", "function", "value_of", "len", "print", "isinstance", "get_value", "eval")
_FRAMEWORKS = ("tensorflow.", "compat_callbacks.")


def added_terms(script: Script, method: str) -> Iterator[Call]:
    """Calls of `add_loss` or `add_metric` from outside a layer."""
    signature = "losses inputs" if method == "add_loss" else "value aggregation name"
    return (call for call in script.method_calls(method, signature) if not is_self(call.receiver))


def _listed_metrics(script: Script) -> Iterator[Call]:
    """Each `model.metrics_tensors.append(tensor)`."""
    calls = script.method_calls("append", "value")
    return (call for call in calls if getattr(call.receiver, "attr", "") == "metrics_tensors")


def _name_of_listed(script: Script, call: Call) -> ast.Call | None:
    """The `model.metrics_names.append(name)` beside a `model.metrics_tensors.append(tensor)`."""
    statement = script.parent(call.node)
    fields = (value for _, value in ast.iter_fields(script.parent(statement)))
    block = next((each for each in fields if isinstance(each, list) and statement in each), [])
    wanted = ast.unparse(call.node.func).replace(".metrics_tensors.", ".metrics_names.")
    calls = [each.value for each in block if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)]
    names = [each for each in calls if ast.unparse(each.func) == wanted and len(each.args) == 1]
    tensors = [each for each in calls if ast.unparse(each.func) == ast.unparse(call.node.func)]
    return names[tensors.index(call.node)] if call.node in tensors and len(names) == len(tensors) else None


def listed_pairs(script: Script) -> list[tuple[Call, ast.Call]]:
    """The metrics that are appended to a compiled model, and have a rewrite for Keras 3."""
    pairs = ((call, _name_of_listed(script, call)) for call in _listed_metrics(script))
    return [(call, name) for call, name in pairs if name and call.value("value") in symbolic(script)]


def graph_uses(script: Script) -> list[Call]:
    """The calls that have tensors computed which no layer made."""
    terms = (*added_terms(script, "add_loss"), *added_terms(script, "add_metric"), *_listed_metrics(script))
    return [*script.calls("backend.function", *GRADIENTS), *terms]


@functools.lru_cache(maxsize=1)
def symbolic(script: Script) -> set[ast.expr]:
    """Every expression that may hold such tensors. It errs on the side of more."""
    made = (node for node in script.nodes(ast.Call) if _callee(script, node) in _SOURCES)
    ends = (node for node in script.attributes(*_ENDS, use=ast.Load) if not is_self(node.value))
    return _Flow(script).reached_from([*made, *ends])


def computed_too_early(script: Script) -> set[ast.expr]:
    """What comes of arithmetic on variables alone, which a graph did at each run and eager mode does once."""
    flow = _Flow(script)
    assigned = [node for call in script.calls("backend.set_value") for node in call.node.args[:1]]
    variables = [
        *script.attributes(*_WEIGHTS, use=ast.Load),
        *(use for x in assigned for use in flow.uses(x)),
    ]
    return flow.reached_from(
        node
        for node in flow.reached_from(variables) - symbolic(script)
        if (isinstance(node, ast.Call) and _is_of_a_framework(script, node))
        or (isinstance(node, ast.BinOp) and not _joins_lists(node))
    )


def _joins_lists(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Add) and getattr(node.right, "attr", "").endswith("weights")


def _callee(script: Script, call: ast.Call) -> str:
    written = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    return script.name_of(call).rpartition(".")[2] or written


def _is_of_a_framework(script: Script, call: ast.Call) -> bool:
    reference = script.reference(call.func)
    return reference is not None and bool(reference.keras or reference.dotted.startswith(_FRAMEWORKS))


class _Flow:
    """Where a value goes, with no regard to the order of statements."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._reads: dict[object, list[ast.expr]] = collections.defaultdict(list)
        for node in (*script.nodes(ast.Name), *script.nodes(ast.Attribute)):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._reads[self._variable(node)].append(node)

    def reached_from(self, starts: Iterable[ast.expr]) -> set[ast.expr]:
        reached = set(pending := list(starts))
        while pending:
            new = set(self._next(pending.pop())) - reached
            reached |= new
            pending += new
        return reached

    def uses(self, target: ast.AST) -> list[ast.expr]:
        """Where the variable is read that an assignment to this fills."""
        match target:
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                return [use for part in parts for use in self.uses(part)]
            case ast.Subscript(value=whole) | ast.Starred(value=whole):
                return self.uses(whole)
        return self._reads.get(self._variable(target), [])

    def _variable(self, node: ast.AST) -> object:
        scopes = self._script.scopes
        match node:
            case ast.Name(id=name):
                return next(((found.scope, name) for found in scopes.lookup(name, node)), None)
            case ast.arg(arg=name):
                return self._script.parent(self._script.parent(node)), name
        return getattr(node, "attr", node)

    def _next(self, node: ast.expr) -> list[ast.expr]:
        script = self._script
        match parent := script.parent(node):
            case ast.Assign(targets=targets):
                return [use for target in targets for use in self.uses(target)]
            case ast.AugAssign() | ast.AnnAssign() | ast.For() | ast.comprehension():
                return self.uses(parent.target)
            case ast.Return():
                return [*script.values.calls_of(script.scopes.scope_of(parent))]
            case ast.keyword() if isinstance(call := script.parent(parent), ast.Call):
                return self._through(call, node)
            case ast.Call():
                return [parent] if node is parent.func else self._through(parent, node)
            case ast.Attribute(attr=name):
                return [] if name in DESCRIPTIONS else [parent]
            case ast.Subscript(slice=index) if index is node:
                return []
            case ast.expr() if not isinstance(parent, ast.Lambda):
                return [parent]
        return []

    def _through(self, call: ast.Call, argument: ast.expr) -> list[ast.expr]:
        script, name = self._script, _callee(self._script, call)
        if parameters := receiving_parameters(script, call, argument):
            return [use for parameter in parameters for use in self.uses(parameter)]
        if name in ("append", "extend") and isinstance(call.func, ast.Attribute):
            return self.uses(call.func.value)
        is_foreign = script.reference(call.func) and not _is_of_a_framework(script, call)
        is_description = name in DESCRIPTIONS and name != "shape"  # `K.shape` gives a tensor
        return [] if is_foreign or is_description or name in _NO_TENSORS else [call]


def receiving_parameters(script: Script, call: ast.Call, argument: ast.expr) -> list[ast.arg]:
    """Those that get an argument, in a call or a `partial` of one of the file's functions or classes."""
    callee, given = call.func, call.args
    if script.name_of(call) == "functools.partial" and given:
        callee, *given = given
    definition: ast.AST | None = script.values.definition(callee)
    if isinstance(definition, ast.ClassDef):
        definition = next((each for each in definition.body if getattr(each, "name", "") == "__init__"), None)
    if not isinstance(definition, Function):
        return []
    ordered = [parameter for parameter in definition.args.args if parameter.arg != "self"]
    keywords = {keyword.arg for keyword in call.keywords if keyword.value is argument}
    by_place = [parameter for parameter, value in zip(ordered, given, strict=False) if value is argument]
    return by_place + [each for each in (*ordered, *definition.args.kwonlyargs) if each.arg in keywords]
