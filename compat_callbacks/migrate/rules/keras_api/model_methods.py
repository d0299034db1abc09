"""Methods and attributes of models and layers."""

import ast

from ....old_apis.defaults import QUEUE_ARGUMENTS
from ....old_apis.removals import GONE_FROM_LAYERS
from ....sources.scopes import start
from ...source.models import (
    ADD_WEIGHT,
    GENERATOR_METHODS,
    LOOP_METHODS,
    callback_classes,
    compile_calls,
    is_model,
    may_be_one_model,
    model_calls,
)
from ...source.values import is_self
from .. import Call, Finding, Findings, Fix, Script, behaviours, dropped, idioms, report, rule
from ..callbacks.hooks import own_attributes

_PREDICT_CLASSES = """\
def {name}(model, x, batch_size=32, verbose=0):
    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype({int32})
"""


def _is_own_method(script: Script, name: str) -> bool:
    return any(each.name == name and script.values.class_of(each) for each in script.nodes(ast.FunctionDef))


@rule("compat", keeps=behaviours.KERAS_2)
def predict_classes(script: Script) -> Findings:
    for call in () if _is_own_method(script, "predict_classes") else script.method_calls("predict_classes"):
        fix = Fix(script)
        name = fix.define("predict_classes", _PREDICT_CLASSES.replace("{int32}", script.literal("int32")))
        fix.replace(call.node.func, name).add(call, None, script.source(call.receiver))
        yield fix.finding(idioms.PREDICT_CLASSES, call.node, "`predict_classes` is gone")


@rule("compat")
def yaml(script: Script) -> Findings:
    for call in (*model_calls(script, "to_yaml"), *script.calls("models.model_from_yaml")):
        yield report(idioms.REMOVED_API, call.node, f"`{call.short_name}` is gone: use JSON")


@rule("compat")
def predict_proba(script: Script) -> Findings:
    for call in () if _is_own_method(script, "predict_proba") else model_calls(script, "predict_proba"):
        fix = Fix(script).rename(call.node.func, "predict")
        yield fix.finding(idioms.PREDICT_CLASSES, call.node, "`predict_proba` is gone: it was `predict`")


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS, until="eager")
def emptied_history(script: Script) -> Findings:
    for node in (node for node in script.attributes("history") if is_model(script, node.value)):
        earlier = [
            call
            for call in script.method_calls(LOOP_METHODS)
            if start(call.node) < start(node) and may_be_one_model(script, call.receiver, node.value)
        ]
        if earlier and not max(earlier, key=lambda call: start(call.node)).name.startswith("fit"):
            message = "`evaluate` and `predict` now empty the model's `history`: keep what `fit` returns"
            yield report(idioms.BATCH_LOGS, node, message)


@rule("keras3")
def generator_methods(script: Script) -> Findings:
    defined = {function.name for function in script.nodes(ast.FunctionDef)}
    for method, signature in GENERATOR_METHODS.items():
        for call in () if method in defined else script.method_calls(method, signature):
            new = method.removesuffix("_generator")
            message = f"`{method}` is gone: `{new}` takes generators"
            if any(argument.is_positional and not argument.name for argument in call.arguments):
                yield report(
                    idioms.FIT_GENERATOR, call.node, f"{message}, with its arguments in another order"
                )
                continue
            fix = Fix(script).rename(call.node.func, new).name_arguments(call, kept=1)
            fix.rename_keyword(call, "generator", "x")
            if new != "fit" and not call.get("verbose") and not call.is_opaque:
                fix.add(call, "verbose", "0")  # their default
            yield fix.finding(idioms.FIT_GENERATOR, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def keras3_arguments(script: Script) -> Findings:
    for method, signature in GENERATOR_METHODS.items():
        plain = model_calls(script, method.removesuffix("_generator"))
        for call in (*plain, *script.method_calls(method, signature)):
            yield from _loop_arguments(script, call)
    for call in compile_calls(script):
        if len(call.node.args) > 2:
            fix = Fix(script).name_arguments(call, kept=2)
            yield fix.finding(
                idioms.ARGUMENT_ORDER, call.node, "in Keras 3 the third argument is `loss_weights`"
            )
        if mode := call.get("sample_weight_mode"):
            message = "Keras 3 has no `sample_weight_mode`, and goes by the shape of the weights"
            yield dropped(script, call, mode, idioms.KERAS3_ARGUMENTS, message)
        for name in ("target_tensors", "options", "run_metadata"):
            if value := call.value(name):
                yield report(
                    idioms.KERAS3_ARGUMENTS,
                    value,
                    f"`compile` has no `{name}` in Keras 3: "
                    "leave it out, and do its work in `fit` or a `train_step`",
                )
    for call in script.method_calls("add_weight", ADD_WEIGHT):
        if call.node.args and is_self(call.receiver) and not call.is_opaque:
            fix = Fix(script).name_arguments(call, kept=0)
            yield fix.finding(
                idioms.ARGUMENT_ORDER, call.node, "in Keras 3 `add_weight` takes the shape first"
            )


def _loop_arguments(script: Script, call: Call) -> Findings:
    for argument in call.arguments:
        if argument.name in QUEUE_ARGUMENTS:
            message = f"Keras 3 has no `{argument.name}=`: only a `PyDataset` loads in parallel"
            yield dropped(script, call, argument, idioms.KERAS3_ARGUMENTS, message)
        elif argument.name in ("steps_per_epoch", "validation_steps", "steps"):
            value = script.values.evident(argument.value)
            is_rounded = script.name_of(value) in ("numpy.ceil", "numpy.floor")  # but still a float
            if is_rounded or isinstance(getattr(value, "op", None), ast.Div):
                fix = Fix(script).enclose(argument.value, "math.ceil")
                yield fix.finding(
                    idioms.KERAS3_ARGUMENTS, argument.value, "Keras 3 needs a whole number of steps"
                )


def _gone(node: ast.Attribute, advice: dict[str, str]) -> Finding:
    return report(
        idioms.KERAS3_NAMES, node, f"`{node.attr}` does not work so in Keras 3: {advice[node.attr]}"
    )


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def logged_rates(script: Script) -> Findings:
    items = (
        item for item in map(script.parent, script.attributes("history")) if isinstance(item, ast.Subscript)
    )
    keys = [item.slice for item in items if script.values.constant(item.slice) == "lr"]
    # Otherwise the script may log that key itself.
    is_logged_by_keras = script.mentions("ReduceLROnPlateau", "LearningRateScheduler") and all(
        node in keys for node, text in script.strings() if text == "lr"
    )
    for key in keys:
        message = "Keras 3 logs the rate as 'learning_rate': read that key"
        if is_logged_by_keras:
            yield (
                Fix(script)
                .replace(key, script.literal("learning_rate"))
                .finding(idioms.KERAS3_NAMES, key, message)
            )
        else:
            yield report(idioms.KERAS3_NAMES, key, message)


@rule("keras3")
def removed_members(script: Script) -> Findings:
    for node in script.attributes(*GONE_FROM_LAYERS) if script.keras_packages else ():
        if not is_self(node.value):
            yield _gone(node, GONE_FROM_LAYERS)
    message = "a Keras 3 callback cannot assign `self.model`: use another name, or `set_model`"
    for definition in callback_classes(script):
        if any(script.name_of(base).startswith("callbacks.") for base in definition.bases):
            for node in own_attributes(definition, "model"):
                if isinstance(node.ctx, ast.Store):
                    yield report(idioms.KERAS3_NAMES, node, message)


@rule("keras3", keeps=behaviours.KERAS_2, mentions=("Sequential",))
def ends_of_a_sequential(script: Script) -> Findings:
    with_layers = {script.values.identity(node.value) for node in script.attributes("layers")}
    for node in script.attributes("input", "output", use=ast.Load):
        origins = script.values.origins(node.value)
        message = f"in Keras 3 a `Sequential` has no `{node.attr}`"
        if origins and all(script.name_of(origin) == "Sequential" for origin in origins):
            fix = Fix(script).rename(node, f"{node.attr}s").wrap(node, "", "[0]")
            yield fix.finding(idioms.KERAS3_NAMES, node, message)
        elif origins == [node.value] and script.values.identity(node.value) in with_layers:
            yield report(idioms.KERAS3_NAMES, node, f"{message}: if this is one, use `{node.attr}s[0]`")
