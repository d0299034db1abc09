"""An initializer without a seed drew new numbers at each use. Now it repeats its first ones."""

import ast
from collections.abc import Iterator

from ....sources.scopes import Function
from ...source.models import given_functions, is_repeated, methods_of, subclasses_of
from .. import Findings, Fix, Script, behaviours, idioms, report, rule

_FIXED = ("Zeros", "Ones", "Constant", "Identity", "Initializer", "get", "serialize", "deserialize")
_FIXED_BY_NAME = ("zero", "one", "constant", "identity")
_MESSAGE = "one initializer now gives the same numbers to every weight that it serves"


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def shared(script: Script) -> Findings:
    for call in script.calls("initializers."):
        if call.short_name in _FIXED or script.given(call, "seed"):
            continue
        if _is_used_at_once(script, call.node) or _is_described(script, call.node):
            continue
        uses = _uses(script, call.node)
        if (
            uses
            and len(uses) == 1
            and _is_used_at_once(script, uses[0])
            and not _runs_more_often(script, uses[0], call.node)
        ):
            continue
        if any(getattr(script.parent(use), "func", None) is use for use in uses or ()):
            yield report(idioms.SHARED_INITIALIZER, call.node, f"{_MESSAGE}: make a new one for each")
        elif uses != []:
            fix = Fix(script).enclose(call.node, "keras.initializers.serialize")
            yield fix.finding(idioms.SHARED_INITIALIZER, call.node, _MESSAGE)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def looked_up(script: Script) -> Findings:
    """A layer keeps what `get` makes of a name. Given the name, each `add_weight` makes its own."""
    for call in script.calls("initializers.get"):
        if len(call.node.args) != 1 or _is_used_at_once(script, call.node):
            continue
        name = script.values.constant(call.node.args[0])
        if name is None or (isinstance(name, str) and name.lower().startswith(_FIXED_BY_NAME)):
            continue
        owner = script.values.class_of(call.node)
        uses = [use for use in _uses(script, call.node) or () if script.values.class_of(use) is owner]
        drawing = [use for use in uses if _is_used_at_once(script, use) and not _is_described(script, use)]
        if len(drawing) < 2 and not any(is_repeated(script, use) for use in drawing):
            continue
        is_called = any(getattr(script.parent(use), "func", None) is use for use in drawing)
        if is_called or not all(_is_used_at_once(script, use) for use in uses):
            yield report(idioms.SHARED_INITIALIZER, call.node, f"{_MESSAGE}: make a new one for each")
        else:
            fix = Fix(script).replace(call.node, script.source(call.node.args[0]))
            yield fix.finding(idioms.SHARED_INITIALIZER, call.node, _MESSAGE)


def _own_initializers(script: Script) -> Iterator[Function]:
    for keyword in script.nodes(ast.keyword):
        if (keyword.arg or "").endswith("initializer") or keyword.arg == "init":
            yield from given_functions(script, keyword.value)
    yield from (method for _, method in methods_of(subclasses_of(script, "initializers."), "__call__"))


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def without_dtype(script: Script) -> Findings:
    for function in dict.fromkeys(_own_initializers(script)):
        parameters = function.args
        names = [parameter.arg for parameter in (*parameters.args, *parameters.kwonlyargs)]
        if parameters.args and "dtype" not in names and not parameters.kwarg:
            last = (parameters.defaults or parameters.args)[-1]
            fix = Fix(script).wrap(last, "", ", dtype=None")
            yield fix.finding(idioms.OWN_LAYERS, last, "an initializer is now given `dtype=` too")


def _is_described(script: Script, node: ast.expr) -> bool:
    return script.name_of(script.parent(node)) == "initializers.serialize"


def _is_used_at_once(script: Script, node: ast.expr) -> bool:
    """Whether it is called, or goes straight to a library or to `add_weight`."""
    parent = script.parent(node)
    user = script.parent(parent) if isinstance(parent, ast.keyword) else parent
    if not isinstance(user, ast.Call):
        return False
    is_for_a_weight = getattr(user.func, "attr", "") == "add_weight"
    return (
        user.func is node
        or is_for_a_weight
        or script.name_of(user).startswith(("layers.", "tensorflow.", "initializers."))
    )


def _uses(script: Script, made: ast.Call) -> list[ast.expr] | None:
    """Where the variable that gets it is read. None if they may not all be in sight."""
    match script.parent(made):
        case ast.Assign(targets=[ast.Name() as target]):
            (binding, *_) = script.scopes.lookup(target.id, target)
            uses: list[ast.expr] = list(script.values.uses(binding))
            return uses or (None if script.context.is_in_project else [])
        case ast.Assign(targets=[ast.Attribute(attr=name)]):
            return [*script.attributes(name, use=ast.Load)] or None
    return None


def _runs_more_often(script: Script, use: ast.expr, made: ast.Call) -> bool:
    scope = script.scopes.scope_of(use)
    return is_repeated(script, use) or (
        isinstance(scope, Function) and scope is not script.scopes.scope_of(made)
    )
