"""An optimizer's `get_updates` and `get_gradients`, where a script calls them or writes its own."""

import ast
from collections.abc import Iterator

from ....old_apis.defaults import STANDALONE_OPTIMIZERS
from ....old_apis.renames import KEPT, KEPT_FOR_TF_KERAS
from ...source.models import called_name, methods_of, subclasses_of
from ...source.values import is_self, within
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_METHODS = ("get_updates", "get_gradients")
_NEW_VALUES = {"update": "{1}", "update_add": "{0} + {2}", "update_sub": "{0} - {2}"}
# These make an update where it is written, or put the updates in an order.
_IN_PLACE = ("control_dependencies", "cond", "group", "moving_average_update", "set_value", "gradients")
_BY_HAND = "port it to `build` and `update_step`"


def optimizer_classes(script: Script) -> Iterator[ast.ClassDef]:
    """The script's own, before and after their rewrite."""
    return subclasses_of(script, "optimizers.", f"{KEPT}.Optimizer", f"{KEPT_FOR_TF_KERAS}.Optimizer")


def _own_optimizers(script: Script) -> list[ast.ClassDef]:
    """Those that have yet to be rewritten."""
    rewritten = set(subclasses_of(script, f"{KEPT}."))
    classes = (each for each in subclasses_of(script, "optimizers.") if each not in rewritten)
    return list(dict.fromkeys(owner for owner, _ in methods_of(classes, *_METHODS)))


def _assignments(script: Script, definition: ast.ClassDef) -> Iterator[ast.Call]:
    names = [f"backend.{name}" for name in _NEW_VALUES]
    return (call for call in within(definition, ast.Call) if script.name_of(call) in names)


def _is_listed(script: Script, update: ast.Call) -> bool:
    """Whether an update goes straight into a list, so that nothing reads its result."""
    user = script.parent(update)
    is_appended = isinstance(user, ast.Call) and called_name(user) == "append"
    return len(update.args) == 2 and (is_appended or isinstance(user, ast.List | ast.ListComp))


def _obstacle(script: Script, definition: ast.ClassDef) -> str | None:
    if methods_of([definition], "_resource_apply_dense", "update_step"):
        return "it has tf.keras's own steps too"
    if script.mentions("clipnorm") and not methods_of([definition], "get_updates"):
        return "`clipnorm` meant one thing in standalone Keras and another in tf.keras"
    for _, method in methods_of([definition], *_METHODS):
        names = [parameter.arg for parameter in method.args.args[1:]]
        if sorted(names) != ["loss", "params"]:
            return f"`{method.name}` does not take `loss` and `params`"
        for node in within(method, ast.Name):
            user = script.parent(node)
            user = script.parent(user) if isinstance(user, ast.keyword) else user
            if node.id == "loss" and not (
                isinstance(user, ast.Call) and called_name(user) == "get_gradients"
            ):
                return "it needs the loss itself"
    for name in map(called_name, within(definition, ast.Call)):
        if name in (*_IN_PLACE, "get_updates") or name.startswith(("assign", "scatter_")):
            return f"it calls `{name}`"
    if not all(_is_listed(script, update) for update in _assignments(script, definition)):
        return "it reads the result of an update"
    return None


@rule("compat", until="eager")
def in_keras_2(script: Script) -> Findings:
    for definition, method in methods_of(_own_optimizers(script), *_METHODS):
        has_rewrite = script.had(behaviours.KERAS_2) and not _obstacle(script, definition)
        advice = "go on to `keras3`" if has_rewrite else _BY_HAND
        if method.name == "get_updates":
            message = f"optimizers no longer work through `get_updates`: {advice}"
            yield report(idioms.KERAS_INTERNALS, definition, message)


@rule("eager", keeps=behaviours.GRAPH_MODE, until="eager")
def gradients_in_keras_2(script: Script) -> Findings:
    for _, method in methods_of(_own_optimizers(script), "get_gradients"):
        message = "eager mode never calls `get_gradients`: pass `gradient_transformers`, or go on to `keras3`"
        yield report(idioms.KERAS_INTERNALS, method, message)


@rule("keras3", Phase.OLD_SPELLINGS)
def classes(script: Script) -> Findings:
    message = "Keras 3 never calls an optimizer's `get_updates` or `get_gradients`"
    for definition in _own_optimizers(script):
        if obstacle := _obstacle(script, definition):
            yield report(idioms.KERAS_INTERNALS, definition, f"{message}, and {obstacle}: {_BY_HAND}")
            continue
        fix = Fix(script)
        for base in (base for base in definition.bases if script.name_of(base).startswith("optimizers.")):
            name = script.name_of(base).rpartition(".")[2]
            parts = ["Optimizer", name] if name in STANDALONE_OPTIMIZERS else ["Optimizer"]
            fix.replace(base, ", ".join(map(fix.spell_kept, parts)))
        for update in _assignments(script, definition):
            variable, value = update.args
            new = _NEW_VALUES[called_name(update)].format(
                script.source(variable), script.source(value), script.operand(value)
            )
            fix.replace(update, f"({script.source(variable)}, {new})")
        yield fix.finding(idioms.KERAS_INTERNALS, definition, message)


def _loss_and_params(script: Script, call: Call) -> tuple[ast.expr, ast.expr] | None:
    """Before Keras 2.0.7 the arguments were `params, constraints, loss`, and later ones took those too."""
    given = {str(keyword.arg): keyword.value for keyword in call.node.keywords}
    is_early = len(call.arguments) == 3
    given |= zip(
        ("params", "constraints", "loss") if is_early else ("loss", "params"), call.node.args, strict=False
    )
    return (
        (given["loss"], given["params"])
        if {"loss", "params"} <= given.keys() and not call.is_opaque
        else None
    )


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def steps(script: Script) -> Findings:
    own = {node for definition in optimizer_classes(script) for node in ast.walk(definition)}
    for call in script.method_calls(_METHODS):
        is_of_the_script = is_self(call.receiver) or any(
            each.name == call.name and each not in own for each in script.nodes(ast.FunctionDef)
        )
        if call.node in own or is_of_the_script or script.reference(call.node.func):
            continue
        message, given = f"a Keras 3 optimizer has no `{call.name}`", _loss_and_params(script, call)
        is_changed = call.name == "get_gradients" and (
            own or script.mentions("clipnorm", "global_clipnorm", "clipvalue")
        )
        if not given or is_changed:
            yield report(idioms.KERAS_INTERNALS, call.node, f"{message}: use a `tf.GradientTape`")
            continue
        arguments = ", ".join(map(script.source, given))
        if call.name == "get_updates":
            fix = Fix(script).call_instead(
                call.node, "kept.get_updates", f"{script.source(call.receiver)}, {arguments}"
            )
        else:
            fix = Fix(script).call_instead(call.node, "kept.gradients", arguments)
        yield fix.finding(idioms.KERAS_INTERNALS, call.node, message)
