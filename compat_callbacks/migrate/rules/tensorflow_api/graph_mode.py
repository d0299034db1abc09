"""Entering graph mode at the first step, and leaving it at the second."""

import ast
from collections.abc import Iterator

from ....old_apis.keras_names import IN_COMPAT_V1, IN_TENSORFLOW, TF_KERAS_PACKAGE
from ....old_apis.recorded import below
from ....old_apis.removals import GRAPH_MODEL_MEMBERS, GRAPH_ONLY, SESSION_FUNCTIONS
from ....old_apis.tensorflow_names import COMPAT_V1, GRAPH_SWITCHES, LEGACY_KERAS_VARIABLE, v1_name
from ....sources.references import Reference
from ...source.models import callback_classes, is_model
from ...source.tensors import GRADIENTS
from .. import Findings, Fix, Phase, Script, behaviours, idioms, report, rule
from ..callbacks.hooks import own_attributes
from .sessions import translatable_parts
from .threads import preparations

_SUMMARY_OPS = tuple(f"summary.{kind}" for kind in ("scalar", "histogram", "image", "audio", "text"))
# These parts of TensorFlow are built on Keras 2, and look for it only if a variable says so.
_ON_KERAS_2 = (IN_COMPAT_V1, f"{COMPAT_V1}.layers", f"{COMPAT_V1}.nn.rnn_cell", "tf_slim")


def _statements(script: Script, *names: str) -> list[ast.Expr]:
    parents = (script.parent(call.node) for call in script.v1_calls(*names) if not call.arguments)
    return [parent for parent in parents if isinstance(parent, ast.Expr)]


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_2)
def enabled(script: Script) -> Findings:
    """`hold_back` puts the call back if the script still needs it."""
    for call in script.calls("compat_callbacks.enable"):
        message, statement = "this holds the script at the old libraries", script.parent(call.node)
        if isinstance(statement, ast.Expr) and not call.arguments:
            yield Fix(script).replace_statement(statement).finding(idioms.GRAPH_MODE, call.node, message)
        else:
            yield report(idioms.GRAPH_MODE, call.node, f"{message}: remove it")


@rule("compat", Phase.MODE, keeps=behaviours.TENSORFLOW_1)
def eager_switch(script: Script) -> Findings:
    for statement in _statements(script, "enable_eager_execution"):
        message = "`enable_eager_execution` is gone, as eager mode is the default"
        yield Fix(script).replace_statement(statement).finding(idioms.TF1_NAMES, statement, message)


@rule("compat", Phase.MODE, keeps=(behaviours.TENSORFLOW_1, behaviours.GRAPH_MODE))
def enter(script: Script) -> Findings:
    imports = (
        node for node, _, dotted in script.imports() if dotted.partition(".")[0] in ("keras", "tensorflow")
    )
    if (first := next(imports, None)) and not any(script.v1_calls(*GRAPH_SWITCHES)):
        fix = Fix(script)
        fix.after_imports("\n" + fix.spell(f"{COMPAT_V1}.disable_v2_behavior") + "()")
        yield fix.finding(
            idioms.GRAPH_MODE, first, "this ran in graph mode, and TensorFlow now starts eagerly"
        )


def _needs_keras_2(script: Script) -> list[Reference]:
    return [
        found for found in script.references if any(below(found.dotted, p) is not None for p in _ON_KERAS_2)
    ]


def _variable_settings(script: Script) -> list[ast.stmt]:
    places = (node for node, text in script.strings() if text == LEGACY_KERAS_VARIABLE)
    return [
        each for each in map(script.scopes.statement_of, places) if isinstance(each, ast.Assign | ast.Expr)
    ]


@rule("compat", Phase.ENVIRONMENT, keeps=behaviours.KERAS_2)
def legacy_keras_variable(script: Script) -> Findings:
    if (users := _needs_keras_2(script)) and not _variable_settings(script):
        fix = Fix(script)
        setting = f"[{script.literal(LEGACY_KERAS_VARIABLE)}] = {script.literal('1')}"
        fix.before_frameworks(lambda place: fix.spell("os.environ", place) + setting)
        yield fix.finding(idioms.TF1_NAMES, users[0].node, f"this needs {LEGACY_KERAS_VARIABLE}=1")


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def drop_legacy_keras_variable(script: Script) -> Findings:
    if not _needs_keras_2(script):
        for statement in _variable_settings(script):
            fix = Fix(script).replace_statement(statement)
            yield fix.finding(idioms.KERAS3_NAMES, statement, "this keeps `tf.keras` at Keras 2")


@rule("eager", Phase.MODE, keeps=behaviours.KERAS_2)
def file_writers(script: Script) -> Findings:
    if _stays_in_graph_mode(script):
        return
    for call in script.v1_calls("summary.FileWriter"):
        assert call.reference is not None
        message = "`FileWriter` refuses eager mode, and `compat_callbacks.FileWriter` does not"
        if all(argument.name in ("logdir", "graph") for argument in call.arguments):
            fix = Fix(script).respell(call.reference, "compat_callbacks.FileWriter")
            yield fix.finding(idioms.FILE_WRITER, call.node, message)
        else:
            yield report(
                idioms.FILE_WRITER,
                call.node,
                f"{message}, but takes only `logdir` and `graph`: use it with those",
            )


def _graph_references(script: Script) -> Iterator[Reference]:
    mended = translatable_parts(script) | {call.func for call, _ in preparations(script)}
    for reference in script.references:
        is_graph_only = v1_name(reference.dotted) in GRAPH_ONLY or reference.name in SESSION_FUNCTIONS
        has_a_rule = reference.name in GRADIENTS and script.keras_packages and script.had(behaviours.KERAS_2)
        if is_graph_only and not has_a_rule and reference.node not in mended:
            yield reference


def _stays_in_graph_mode(script: Script) -> bool:
    """A script with no Keras model to go over to eager mode has nothing to gain, and would only break."""
    return script.had(behaviours.GRAPH_MODE) and not script.keras_packages and any(_graph_references(script))


@rule("eager", Phase.MODE)
def graph_only(script: Script) -> Findings:
    is_old = script.had(behaviours.KERAS_2)
    if not is_old and not script.keras_packages:
        return
    for reference in _graph_references(script):
        if is_old or not _builds_its_own_graph(script, reference.node):
            name = reference.name if reference.keras else f"tf.{v1_name(reference.dotted)}"
            yield report(
                idioms.GRAPH_ONLY,
                reference.node,
                f"`{name}` needs graph mode: "
                "call the model or a `tf.function` on the data, or stay at `compat`",
            )
    members = script.attributes(*GRAPH_MODEL_MEMBERS)
    needless = {call.func for call, _ in preparations(script)}
    members = [node for node in members if is_model(script, node.value) and node not in needless]
    for definition in callback_classes(script):
        sessions = own_attributes(definition, "sess")
        members += sessions if all(isinstance(node.ctx, ast.Load) for node in sessions) else []
    for node in members:
        yield report(
            idioms.GRAPH_ONLY,
            node,
            f"`{node.attr}` exists in graph mode only: "
            "do this in a `train_step` or a callback, or stay at `compat`",
        )
    for call in script.v1_calls(*_SUMMARY_OPS):
        is_v1 = call.name.startswith(COMPAT_V1) or (
            script.had(behaviours.TENSORFLOW_1) and not call.get("step")
        )
        if is_v1 and (is_old or not _builds_its_own_graph(script, call.node)):
            message = "in eager mode this is computed once and never written: call `tf.summary` in a callback"
            yield report(idioms.GRAPH_SUMMARIES, call.node, message)


def _builds_its_own_graph(script: Script, node: ast.AST) -> bool:
    return any(script.calls("tensorflow.Graph", "tensorflow.function")) or any(
        script.name_of(decorator) == "tensorflow.function"
        for ancestor in script.scopes.ancestors(node)
        for decorator in getattr(ancestor, "decorator_list", ())
    )


@rule("eager", Phase.MODE, keeps=behaviours.GRAPH_MODE)
def leave(script: Script) -> Findings:
    if _stays_in_graph_mode(script):
        return
    for statement in _statements(script, *GRAPH_SWITCHES):
        fix = Fix(script).replace_statement(statement)
        is_all_tf_keras = (
            TF_KERAS_PACKAGE in script.keras_packages and IN_TENSORFLOW not in script.keras_packages
        )
        for setting in _variable_settings(script) if is_all_tf_keras and not _needs_keras_2(script) else ():
            fix.replace_statement(setting)
        if spare := _import_only_for(script, statement):
            fix.replace_statement(spare)
        yield fix.finding(idioms.GRAPH_MODE, statement, "this holds the script in graph mode")


def _import_only_for(script: Script, switch: ast.Expr) -> ast.Import | None:
    """`enter` imports TensorFlow for the switch if the script's own import comes later."""
    imports = [node for node, _, dotted in script.imports() if dotted == "tensorflow"]
    if len(imports) != 2 or ast.unparse(imports[0]) != ast.unparse(imports[1]):
        return None
    first, second = imports
    uses = (found.node for found in script.references if below(found.dotted, "tensorflow") is not None)
    users = {script.scopes.statement_of(node) for node in uses if node.lineno < second.lineno}
    is_plain = len(first.names) == 1 and second in script.tree.body
    return first if isinstance(first, ast.Import) and is_plain and users == {switch} else None
