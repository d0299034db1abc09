"""The script's own layers, and the functions that it gives to `Lambda`."""

import ast
from collections.abc import Iterator

from ...source.models import (
    ADD_WEIGHT,
    called_functions,
    compiled_with,
    given_functions,
    leaves,
    methods_of,
    objectives,
    subclasses_of,
    written_outputs,
)
from ...source.values import is_self, returned, within
from .. import Call, Findings, Fix, Phase, Script, behaviours, dropped, idioms, report, rule

_WEIGHT_LISTS = ("trainable_weights", "non_trainable_weights", "_trainable_weights", "_non_trainable_weights")
_AS_TENSORS = ("backend.zeros", "backend.ones", "backend.eye")
_VARIABLES = (
    "backend.variable",
    "backend.random_normal_variable",
    "backend.random_uniform_variable",
    "tensorflow.Variable",
)
_WITH_WEIGHTS = (
    "Dense",
    "Conv",
    "Separable",
    "Depthwise",
    "Embedding",
    "LSTM",
    "GRU",
    "SimpleRNN",
    "BatchNorm",
    "PReLU",
)


def call_methods(script: Script) -> list[tuple[ast.ClassDef, ast.FunctionDef]]:
    return methods_of(subclasses_of(script, "layers."), "call")


def _traced(script: Script) -> set[ast.AST]:
    """The code that runs for each batch in eager mode, and ran once in graph mode."""
    given = [call.value("function") for call in script.calls("layers.Lambda")]
    given += [value for _, value in compiled_with(script, "loss", "metrics")]
    given += [
        argument.value
        for call in script.calls("layers.")
        for argument in call.arguments
        if (argument.name or "").endswith(("regularizer", "constraint", "activation"))
    ]
    pending: list[ast.AST] = [function for value in given for function in called_functions(script, value)]
    pending += [method for _, method in call_methods(script)]
    nodes: set[ast.AST] = set()
    for function in pending:
        if function not in nodes:
            nodes.update(ast.walk(function))
            called = (script.values.definition(node.func) for node in within(function, ast.Call))
            pending += [found for found in called if isinstance(found, ast.FunctionDef)]
    return nodes


def _is_stored(script: Script, call: Call) -> bool:
    return any(
        isinstance(target, ast.Attribute) for target in getattr(script.parent(call.node), "targets", ())
    )


def _has_weights(call: Call) -> bool:
    return call.name.startswith("layers.") and call.short_name.startswith(_WITH_WEIGHTS)


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def shape_first(script: Script) -> Findings:
    for call in script.method_calls("add_weight", "shape initializer"):
        first = script.values.evident(call.node.args[0]) if call.node.args else None
        is_named = any(keyword.arg == "name" for keyword in call.node.keywords)
        if first and (isinstance(first, ast.Tuple | ast.List) or is_named):
            fix = Fix(script).name_arguments(call, kept=0)
            yield fix.finding(idioms.KERAS1_KEYWORDS, call.node, "`add_weight` now takes the name first")


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def changed_weights(script: Script) -> Findings:
    """`total = self.weight` and then `total += x` made a new tensor."""
    weights = {
        call.node for call in (*script.method_calls("add_weight", ADD_WEIGHT), *script.calls(*_VARIABLES[:3]))
    }
    for node in script.nodes(ast.AugAssign) if weights else ():
        if weights.intersection(script.values.origins(node.target)):
            target = script.source(node.target)
            operator = ast.unparse(ast.BinOp(ast.Name("a"), node.op, ast.Name("b")))[2:-2]
            code = f"{target} = {target} {operator} {script.operand(node.value)}"
            message = f"a weight now refuses `{operator}=`"
            yield Fix(script).replace_statement(node, code).finding(idioms.OWN_LAYERS, node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def weight_lists(script: Script) -> Findings:
    for owner in subclasses_of(script, "layers."):
        inside = set(ast.walk(owner))
        lists = [node for node in script.attributes(*_WEIGHT_LISTS) if node in inside and is_self(node.value)]
        for node in lists:
            if isinstance(node.ctx, ast.Store) and not node.attr.startswith("_"):
                message = f"`{node.attr}` cannot be assigned now: make each weight with `add_weight`"
                yield report(idioms.OWN_LAYERS, node, message)
        is_managed = lists or any(getattr(member, "name", "") in _WEIGHT_LISTS for member in owner.body)
        for call in () if is_managed else script.calls("layers."):
            is_untracked = script.had(behaviours.UNTRACKED_INNER_LAYERS, call)
            if call.node in inside and is_untracked and _has_weights(call) and _is_stored(script, call):
                message = (
                    "a layer inside a layer was neither trained nor saved, and now it is: "
                    "give it `trainable=False` to train as before"
                )
                yield report(idioms.OWN_LAYERS, call.node, message)


@rule("compat", keeps=(behaviours.KERAS_OF_TENSORFLOW_1, behaviours.GRAPH_MODE))
def scalar_outputs(script: Script) -> Findings:
    """A `Lambda` that computes the whole batch's loss, as an output of the model."""
    if all(script.values.constant(loss) is None for _, loss in objectives(script, "loss")):
        return
    outputs = (leaf for model in script.calls("Model") for leaf in leaves(script, written_outputs(model)))
    makers = {getattr(origin, "func", None) for leaf in outputs for origin in script.values.origins(leaf)}
    for call in script.calls("layers.Lambda"):
        if call.node not in makers or not (function := call.value("function")):
            continue
        for value in (value for each in given_functions(script, function) for value in returned(each)):
            is_reduction = isinstance(value, ast.Call) and len(value.args) == 1 and not value.keywords
            if value and is_reduction and script.name_of(value).endswith(("sum", "mean")):
                fix = Fix(script).enclose(value, "keras.backend.reshape", ", (1, 1)")
                yield fix.finding(
                    idioms.OWN_LAYERS, value, "an output that has a loss now needs a batch axis"
                )


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def variables_in_call(script: Script) -> Findings:
    traced = _traced(script)
    for call in (call for call in script.calls(*_AS_TENSORS, *_VARIABLES, "layers.") if call.node in traced):
        message, fix = "in eager mode this would make a variable for each batch", Fix(script)
        if call.name.startswith("layers.") and not _has_weights(call):
            continue
        if call.name in _AS_TENSORS and not _is_stored(script, call):
            fix.redirect(call, f"tensorflow.{call.short_name}").rename_keyword(call, "size", "num_rows")
            yield fix.name_arguments(call, kept=1).finding(idioms.VARIABLES_IN_CALL, call.node, message)
        elif call.name == "backend.variable" and not _is_stored(script, call) and not call.get("constraint"):
            fix.redirect(call, "tensorflow.cast").rename_keyword(call, "value", "x")
            yield fix.default(call, {"dtype": "float32"}).finding(
                idioms.VARIABLES_IN_CALL, call.node, message
            )
        else:
            yield report(idioms.VARIABLES_IN_CALL, call.node, f"{message}: make it in a layer's `build`")


def _updates(script: Script) -> Iterator[tuple[Call, list[ast.expr]]]:
    for call in script.method_calls("add_update", "updates inputs"):
        if is_self(call.receiver) and (given := call.value("updates")):
            is_list = isinstance(script.values.evident(given), ast.List)
            yield call, list(map(script.values.evident, script.values.items(given) if is_list else [given]))


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.KERAS_2)
def inputs_of_updates(script: Script) -> Findings:
    for call, _ in _updates(script):
        if inputs := call.get("inputs"):
            yield dropped(script, call, inputs, idioms.REMOVED_API, "`add_update` has no `inputs` now")


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def pairs_as_updates(script: Script) -> Findings:
    for call, updates in _updates(script):
        if any(isinstance(update, ast.Tuple) for update in updates):
            message = "a pair of a weight and its new value is now ignored: pass `K.update(weight, value)`"
            yield report(idioms.OWN_LAYERS, call.node, message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def updates_outside_training(script: Script) -> Findings:
    for call, _ in _updates(script):
        conditions = (found.test for found in script.scopes.ancestors(call.node) if isinstance(found, ast.If))
        if not any(word in ast.unparse(test) for test in conditions for word in ("training", "stateful")):
            message = (
                "in eager mode this update runs in validation and `predict` too: put it under `if training:`"
            )
            yield report(idioms.OWN_LAYERS, call.node, message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def draws_in_call(script: Script) -> Findings:
    draws = list(script.calls("numpy.random.", "random."))
    traced = _traced(script) if draws else set()
    for call in (call for call in draws if call.node in traced):
        message = "this was drawn once, and in eager mode is drawn anew for each trace: draw it outside"
        yield report(idioms.LATE_BINDING, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def unknown_ranks(script: Script) -> Findings:
    calls = list(script.v1_calls("py_func", "py_function", "numpy_function"))
    if calls and not script.mentions("set_shape", "ensure_shape"):
        traced = _traced(script)
        for call in (call for call in calls if call.node in traced):
            message = "Keras 3 needs to know this result's rank: wrap it in `tf.ensure_shape`"
            yield report(idioms.KERAS3_ARGUMENTS, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def untracked_variables(script: Script) -> Findings:
    inside = {node for owner in subclasses_of(script, "layers.") for node in ast.walk(owner)}
    for call in script.calls(*_VARIABLES, *_AS_TENSORS):
        if call.node in inside and _is_stored(script, call):
            message = "Keras 3 neither trains nor saves this variable: make it with `add_weight`"
            yield report(idioms.OWN_LAYERS, call.node, message)
    for call in script.method_calls(("add_update", "add_metric")):
        if call.node in inside and is_self(call.receiver):
            yield report(
                idioms.KERAS3_NAMES,
                call.node,
                f"Keras 3's layers have no working `{call.name}`: "
                "assign to the variable, or update a `Metric` of the layer's, in `call`",
            )


def _is_per_sample(script: Script, node: ast.expr) -> bool:
    match script.values.evident(node):
        case ast.BinOp(left=left, right=right):
            return _is_per_sample(script, left) or _is_per_sample(script, right)
        case ast.Call(keywords=keywords) as made if script.name_of(made).endswith(("sum", "mean")):
            return any(each.arg == "axis" and ast.unparse(each.value) in ("1", "-1") for each in keywords)
    return False


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def losses_per_sample(script: Script) -> Findings:
    for call in script.method_calls("add_loss", "losses"):
        if (loss := call.value("losses")) and _is_per_sample(script, loss):
            message = (
                "if this loss has a value for each sample, it must now be one number: take the mean or sum"
            )
            yield report(idioms.LOSS_SCALING, loss, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def inputs_of_losses(script: Script) -> Findings:
    for call in script.method_calls("add_loss", "losses inputs"):
        if is_self(call.receiver) and (inputs := call.get("inputs")):
            yield dropped(
                script, call, inputs, idioms.KERAS3_ARGUMENTS, "Keras 3's `add_loss` has no `inputs`"
            )
