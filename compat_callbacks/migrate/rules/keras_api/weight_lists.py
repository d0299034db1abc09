"""Lists of weights whose order has changed since standalone Keras."""

import ast

from ...source.models import is_normalizing_application
from .. import Call, Findings, Script, behaviours, idioms, report, rule

_MODELS = ("Model", "Sequential")


def _is_only_copied(script: Script, call: Call) -> bool:
    """Whether the list goes from one `get_weights` to a `set_weights`, for which any order will do."""
    if call.name == "set_weights":
        parts = {part for argument in call.node.args for part in script.values.ingredients(argument)}
        return any(source.node in parts for source in script.method_calls("get_weights"))
    takers = (value for taker in script.method_calls("set_weights") for value in taker.node.args)
    return any(call.node in script.values.ingredients(value) for value in takers)


def _is_optimizer(script: Script, node: ast.expr) -> bool:
    return any(
        getattr(origin, "attr", "") == "optimizer" or script.name_of(origin).startswith("optimizers.")
        for origin in script.values.origins(node)
    )


def _nests_statistics(script: Script, model: ast.expr) -> bool:
    """Whether it holds a model with batch normalization, whose averages came after all its other weights."""
    parts, origins = script.values.ingredients(model), script.values.origins(model)
    layers = {node.func for node in parts if isinstance(node, ast.Call)}
    layers.update(
        item
        for call in script.calls("Sequential")
        for each in call.node.args
        for item in script.values.items(each)
    )
    layers.update(value for call in script.method_calls("add") for value in call.node.args)
    for layer in layers & parts:
        for inner in (each for each in script.values.origins(layer) if each not in origins):
            name = script.name_of(inner) if isinstance(inner, ast.Call) else ""
            made_of = map(script.name_of, script.values.ingredients(layer)) if name in _MODELS else ()
            if is_normalizing_application(name) or "layers.BatchNormalization" in made_of:
                return True
    return False


@rule("compat", keeps=behaviours.STANDALONE_KERAS, imports_keras=True)
def order(script: Script) -> Findings:
    for call in script.method_calls(("get_weights", "set_weights")):
        if _is_optimizer(script, call.receiver):
            if isinstance(script.parent(call.node), ast.Expr):  # `set_weights` has a rule of its own
                continue
            owner, cure = "an optimizer's arrays", "save and load the whole model"
        elif _nests_statistics(script, call.receiver):
            owner, cure = "an inner model's moving averages", "read and set the weights layer by layer"
        else:
            continue
        if not _is_only_copied(script, call):
            message = f"{owner} now have other places in this list, so stored lists and indices fail: {cure}"
            yield report(idioms.WEIGHT_ORDER, call.node, message)
