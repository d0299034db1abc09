"""Optimizers, on the way to eager tf-keras."""

import ast
from collections.abc import Iterator

from ....old_apis.behaviours import Behaviour
from ....old_apis.defaults import (
    COMPILE,
    OPTIMIZER_DEFAULTS,
    STANDALONE_OPTIMIZERS,
    optimizer_arguments_moved,
)
from ....old_apis.recorded import TENSORFLOW, Signature
from ....old_apis.renames import TF_TRAIN_OPTIMIZERS
from ....old_apis.tensorflow_names import v1_name
from ...editing.findings import with_defaults
from ...source.models import (
    compiled_with,
    is_in_a_callback,
    is_model,
    is_repeated,
    training_calls,
)
from ...source.order import may_precede, routes_to
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

RATE = ("learning_rate", "lr")
_BY_STRING = {name.lower(): name for name in STANDALONE_OPTIMIZERS}
_CLASSES = tuple(f"optimizers.{name}" for name in STANDALONE_OPTIMIZERS)
_CLIPS = ("clipnorm", "clipvalue")
_OTHER_FORMULA_TODAY = ("RMSprop", "Adagrad", "Nadam")


def optimizer_calls(script: Script) -> Iterator[Call]:
    return script.calls(*_CLASSES)


def optimizer_attributes(script: Script, *names: str, use: type = ast.expr_context) -> list[ast.Attribute]:
    return [node for node in script.attributes(*names, use=use) if _is_optimizer(script, node.value)]


def _is_optimizer(script: Script, node: ast.expr) -> bool:
    node = script.values.evident(node)
    if isinstance(node, ast.Attribute) and node.attr == "optimizer" and is_model(script, node.value):
        return True
    return any(script.name_of(origin).startswith("optimizers.") for origin in script.values.origins(node))


def _calls_that_had(script: Script, behaviour: Behaviour) -> Iterator[Call]:
    return (call for call in optimizer_calls(script) if script.had(behaviour, call))


def _old_defaults(script: Script, name: str) -> dict[str, object]:
    has_small_epsilon = script.had(behaviours.SMALL_EPSILON) and "epsilon" in STANDALONE_OPTIMIZERS.get(
        name, ()
    )
    return {**OPTIMIZER_DEFAULTS.get(name, {}), **({"epsilon": 1e-8} if has_small_epsilon else {})}


def optimizer_strings(script: Script) -> Iterator[tuple[ast.expr, str]]:
    """Optimizers that `compile` is given by name, each with its class."""
    for call, value in compiled_with(script, "optimizer"):
        origins = script.values.origins(value)
        texts = [str(origin.value) for origin in origins if isinstance(origin, ast.Constant)]
        if _is_a_setting(script, value):
            written = [text for _, text in script.strings()]
            texts += script.seen(call.node).optimizer_name or [
                *written,
                *filter(script.mentions, _BY_STRING),
            ]
        names = dict.fromkeys(_BY_STRING.get(text.lower()) for text in texts)
        yield from ((value, name) for name in names if name)


def _is_a_setting(script: Script, value: ast.expr) -> bool:
    """Whether it may be any of the program's strings: an option, a loop's variable or a grid's parameter."""
    is_searched = script.mentions("KerasClassifier", "KerasRegressor") and isinstance(
        script.values.evident(value), ast.Name
    )
    return is_searched or any(
        isinstance(origin, ast.Name | ast.Attribute | ast.Subscript) and not script.reference(origin)
        for origin in script.values.origins(value)
    )


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.EPSILON_BY_POSITION)
def argument_order(script: Script) -> Findings:
    for call in _calls_that_had(script, behaviours.EPSILON_BY_POSITION):
        message = f"`{call.short_name}` takes its positional arguments in another order"
        if any(isinstance(value, ast.Starred) for value in call.node.args):
            yield report(idioms.OPTIMIZER_ARGUMENT_ORDER, call.node, f"{message}: pass them by keyword")
        elif optimizer_arguments_moved(call.short_name, len(call.node.args)):
            fix = Fix(script).name_arguments(call, kept=1)
            yield fix.finding(idioms.OPTIMIZER_ARGUMENT_ORDER, call.node, message)


def _spelled_out(
    script: Script, value: ast.expr, name: str, arguments: str, idiom: idioms.Idiom, message: str
) -> Finding:
    """Puts the legacy class in place of an optimizer's name, where that is written out."""
    if script.values.constant(value) is ...:
        return report(idiom, value, f"{message}: where it is this one, pass `{name}({arguments})`")
    fix = Fix(script).call_instead(value, f"keras.optimizers.legacy.{name}", arguments)
    return fix.finding(idiom, value, message)


def _lacking(call: Call, defaults: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in defaults.items() if not call.get(*(RATE if key in RATE else [key]))}


def _spelled(values: dict[str, object]) -> str:
    return ", ".join(f"{keyword}={value}" for keyword, value in values.items())


@rule("compat", keeps=behaviours.STANDALONE_DEFAULTS)
def defaults(script: Script) -> Findings:
    for call in _calls_that_had(script, behaviours.STANDALONE_DEFAULTS):
        missing = _lacking(call, _old_defaults(script, call.short_name))
        yield from with_defaults(script, call, missing, idioms.OPTIMIZER_DEFAULTS)
    parts = [None, *script.calls("layers.", "Model", "Sequential")]
    if not all(script.had(behaviours.STANDALONE_DEFAULTS, part) for part in parts):
        return
    for node, name in optimizer_strings(script):
        if old := _spelled(_old_defaults(script, name)):
            message = f"'{name.lower()}' meant `{name}({old})`"
            yield _spelled_out(script, node, name, old, idioms.OPTIMIZER_DEFAULTS, message)
    for reference in script.references:
        name = reference.name.removeprefix("optimizers.")
        if (old := _spelled(_old_defaults(script, name))) and not script.call_of(reference):
            message = f"`{name}` had the default {old}: pass that where it is called"
            yield report(idioms.OPTIMIZER_DEFAULTS, reference.node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def hidden_by_options(script: Script) -> Findings:
    for call in script.method_calls("compile", COMPILE):
        is_shown = call.get("optimizer") and call.get("loss")
        is_a_model = is_model(script, call.receiver) or script.seen(call.node).ran
        if call.is_opaque and not is_shown and is_a_model:
            message = "old defaults cannot be kept for what is not seen: name `optimizer=` and `loss=` here"
            yield report(idioms.OPTIMIZER_DEFAULTS, call.node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def unseen_arguments(script: Script) -> Findings:
    changed = [word for word in ("lr", "decay", *_CLIPS) if script.mentions(word)]
    for call in optimizer_calls(script) if changed else ():
        if any(keyword.arg is None for keyword in call.node.keywords):
            message = (
                f"if `**` passes {' or '.join(changed)}, write that out, so that it can keep its meaning"
            )
            yield report(idioms.OPTIMIZER_DEFAULTS, call.node, message)


@rule("compat", keeps=behaviours.GLOBAL_CLIPNORM)
def assigned_clipping(script: Script) -> Findings:
    for node in optimizer_attributes(script, "clipnorm", use=ast.Store):
        message = "this limited the norm of all gradients together: pass `global_clipnorm=` instead"
        yield report(idioms.GRADIENT_CLIPPING, node, message)


@rule("compat", keeps=behaviours.ADAGRAD_FROM_ZERO, unless=behaviours.STANDALONE_DEFAULTS)
def adagrad_by_name(script: Script) -> Findings:
    start, message = "initial_accumulator_value=0.0", "'adagrad' began its sums at 0"
    for node, name in optimizer_strings(script):
        if name == "Adagrad":
            yield _spelled_out(script, node, name, start, idioms.OPTIMIZER_DEFAULTS, message)


@rule("compat", keeps=behaviours.GLOBAL_CLIPNORM)
def clipping(script: Script) -> Findings:
    for call in _calls_that_had(script, behaviours.GLOBAL_CLIPNORM):
        for argument in (argument for argument in call.arguments if argument.name in _CLIPS):
            fix, limit = Fix(script), script.values.constant(argument.value)
            message = "a `clipvalue` of 0 meant no limit"
            if limit is ...:
                fix.follow(argument.value, " or None")
            if limit == 0:
                message = f"`{argument.name}=0` meant no limit, and now makes every gradient 0"
                fix.remove(call, argument)
            elif argument.name == "clipnorm":
                message = (
                    "`clipnorm=` limited the norm of all gradients together, as `global_clipnorm=` does now"
                )
                fix.change(call, argument, "global_clipnorm")
            if fix.edits:
                yield fix.finding(idioms.GRADIENT_CLIPPING, argument.value, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def both_limits(script: Script) -> Findings:
    for call in script.stock_calls(*_CLASSES):
        if call.get("clipvalue") and call.get("clipnorm", "global_clipnorm"):
            message = "the norm was limited before the values, and now it is the other way round"
            yield kept_optimizer(script, call).finding(idioms.GRADIENT_CLIPPING, call.node, message)


def kept_optimizer(script: Script, call: Call) -> Fix:
    """Ours have standalone Keras's defaults, so a call that leans on tf.keras's must spell those out."""
    fix = Fix(script).keep(call.node.func, call.short_name)
    if call.is_opaque or script.had(behaviours.STANDALONE_DEFAULTS, call):
        return fix
    keywords = _lacking(call, OPTIMIZER_DEFAULTS.get(call.short_name, {}))
    return fix.default(call, {keyword: 0.001 if keyword in RATE else 0.1 for keyword in keywords})


@rule("compat", keeps=behaviours.RATE_READ_ONCE)
def assigned_rate(script: Script) -> Findings:
    for node in optimizer_attributes(script, "lr", use=ast.Store):
        if _may_have_trained(script, node):
            message = (
                "once the model had trained, assigning `lr` changed nothing, and now it sets the rate: "
                "remove this line to train as before"
            )
            yield report(idioms.EDITED_LAYERS, node, message)


def _may_have_trained(script: Script, node: ast.AST) -> bool:
    trainings = [call.node for call in training_calls(script)]
    return (
        is_in_a_callback(script, node)
        or is_repeated(script, node)
        or any(may_precede(script, call, route) for route in routes_to(script, node) for call in trainings)
    )


@rule("eager")
def learning_rate_keyword(script: Script) -> Findings:
    for call in optimizer_calls(script):
        argument = call.get("lr")
        if argument and not argument.is_positional and not call.get("learning_rate"):
            fix = Fix(script).change(call, argument, "learning_rate")
            message = "today's optimizers ignore or refuse `lr=`: it is `learning_rate=`"
            if _ignored_its_rate(script, call):
                yield report(
                    idioms.OPTIMIZER_LR, argument.value, "this release ignored `lr=`: rename it or drop it"
                )
            else:
                yield fix.finding(idioms.OPTIMIZER_LR, argument.value, message)


def _ignored_its_rate(script: Script, call: Call) -> bool:
    is_new_class = call.reference and call.reference.keras and "legacy" not in call.reference.keras.written
    return (
        bool(is_new_class)
        and script.had(behaviours.KERAS_2)
        and not script.had(behaviours.LEGACY_OPTIMIZERS, call)
    )


@rule("eager", keeps=behaviours.LEGACY_OPTIMIZERS)
def named_by_string(script: Script) -> Findings:
    """In graph mode a string gives the legacy optimizer, and in eager mode the new one."""
    for node, name in optimizer_strings(script):
        if name in _OTHER_FORMULA_TODAY:
            message = f"in eager mode '{name.lower()}' has another formula than `optimizers.legacy.{name}`"
            yield _spelled_out(script, node, name, "", idioms.OPTIMIZER_FORMULAS, message)


@rule("eager")
def from_tf_train(script: Script) -> Findings:
    values = (value for _, value in compiled_with(script, "optimizer"))
    for origin in dict.fromkeys(origin for value in values for origin in script.values.origins(value)):
        name = v1_name(script.name_of(origin))
        if isinstance(origin, ast.Call) and name.startswith("train."):
            signature = TENSORFLOW.signature(f"compat.v1.{name}") or Signature()
            yield _keras_optimizer(script, Call(origin, signature, script.reference(origin.func)))


def _keras_optimizer(script: Script, call: Call) -> Finding:
    message = f"`compile` no longer takes `tf.train.{call.short_name}`"
    name, renamed, old_defaults = TF_TRAIN_OPTIMIZERS.get(call.short_name, ("", {}, {}))
    rate = call.value("learning_rate")
    is_scheduled = rate and any(v1_name(script.name_of(node)) for node in script.values.ingredients(rate))
    is_understood = all(argument.name in ("learning_rate", *renamed) for argument in call.arguments)
    if not name or is_scheduled or not is_understood:
        return report(
            idioms.TF_TRAIN_OPTIMIZER,
            call.node,
            f"{message}, and no Keras optimizer is the same: choose one, or stay on `run`",
        )
    fix = Fix(script).redirect(call, f"keras.optimizers.legacy.{name}")
    for argument in call.arguments:
        if argument.name in renamed:
            fix.change(call, argument, renamed[argument.name])
    return fix.default(call, old_defaults).finding(idioms.TF_TRAIN_OPTIMIZER, call.node, message)


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def state_as_a_list(script: Script) -> Findings:
    for node in optimizer_attributes(script, "set_weights"):
        given = getattr(script.parent(node), "args", [])
        parts = (part for state in given for part in script.values.ingredients(state))
        if all(getattr(part, "attr", "") != "get_weights" for part in parts):
            message = (
                "this list now has other entries, so a state that standalone Keras saved may not fit: "
                "convert the whole model's file, or start the optimizer afresh"
            )
            yield report(idioms.LEGACY_OPTIMIZERS, node, message)
