"""Losses and metrics that are made of a model's own tensors."""

import ast
from collections.abc import Iterator

from ....sources.scopes import Function
from ...source.models import called_functions, compiled_with, leaves, may_be_one_model
from ...source.tensors import DESCRIPTIONS, added_terms, listed_pairs, receiving_parameters, symbolic
from ...source.values import is_self, within
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_IN_A_LAYER = "call `self.add_loss` or update a `Metric` in a layer that takes the tensor"


def _objectives(script: Script, value: ast.expr | None) -> Iterator[tuple[Function, set[ast.AST]]]:
    """The functions of a loss or of metrics, each with the parameters that a `partial` fills."""
    yield from ((function, set()) for function in called_functions(script, value))
    for leaf in leaves(script, value):
        for made in (origin for origin in script.values.origins(leaf) if isinstance(origin, ast.Call)):
            if script.name_of(made).startswith("compat_callbacks.") and made.args:
                yield from _objectives(script, made.args[0])
            elif script.name_of(made) == "functools.partial" and made.args:
                given = [*made.args[1:], *(keyword.value for keyword in made.keywords)]
                filled: set[ast.AST] = {
                    found for each in given for found in receiving_parameters(script, made, each)
                }
                yield from ((function, filled) for function in called_functions(script, made.args[0]))


def _tensors_read(script: Script, value: ast.expr) -> list[ast.expr]:
    """Where these functions, and those that they call, read a tensor that is none of their two arguments."""
    reads: dict[ast.expr, None] = {}
    pending, seen = list(_objectives(script, value)), set()
    while pending:
        function, filled = pending.pop()
        if function not in seen or filled:
            seen.add(function)
            reads |= dict.fromkeys(_read_by(script, function, filled))
            called = (script.values.definition(call.func) for call in within(function, ast.Call))
            pending += [(each, set()) for each in called if isinstance(each, Function)]
    return [node for node in reads if node in symbolic(script) and not _is_described(script, node)]


def _read_by(script: Script, function: Function, filled: set[ast.AST]) -> Iterator[ast.expr]:
    own = set(ast.walk(function)) - filled
    body = function.body if isinstance(function.body, list) else [function.body]
    # A perceptual loss builds a model of its own from another's tensors.
    builds = any(script.name_of(call) == "Model" for call in within(function, ast.Call))
    for node in (node for part in body for node in ast.walk(part)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                if own.isdisjoint(binding.node for binding in script.scopes.lookup(name, node)):
                    yield node
            case ast.Attribute(value=owner, ctx=ast.Load()) if is_self(owner) or not builds:
                if owner not in symbolic(script):
                    yield node


def _is_described(script: Script, node: ast.expr) -> bool:
    user = script.parent(node)
    name = user.attr if isinstance(user, ast.Attribute) else script.name_of(user).rpartition(".")[2]
    return name == "value_of" or (name in DESCRIPTIONS and script.name_of(user) != "backend.shape")


def _readers(script: Script) -> Iterator[tuple[Call, list[ast.expr]]]:
    for call, value in compiled_with(script, "loss", "metrics"):
        if reads := _tensors_read(script, value):
            yield call, reads


@rule("eager", until="eager")
def reads_in_keras_2(script: Script) -> Findings:
    advice = "go on to `keras3`" if script.had(behaviours.KERAS_2) else _IN_A_LAYER
    for node in (node for _, reads in _readers(script) for node in reads):
        message = f"in eager mode a loss cannot read `{script.source(node)}`: {advice}"
        yield report(idioms.SYMBOLIC_TENSORS, node, message)


@rule("keras3", Phase.OLD_SPELLINGS)
def reads(script: Script) -> Findings:
    message = "in Keras 3 a model's tensors have no values for this loss or metric to read"
    for call, nodes in _readers(script):
        statement, fix = script.parent(call.node), Fix(script)
        if (
            not isinstance(statement, ast.Expr)
            or isinstance(call.receiver, ast.Call)
            or not script.had(behaviours.KERAS_2)
        ):
            yield report(idioms.SYMBOLIC_TENSORS, call.node, f"{message}: {_IN_A_LAYER}")
            continue
        noting = f"{fix.spell_kept('note_tensors')}({script.source(call.receiver)})"
        fix.insert_before(statement, f"{noting}  # for the `value_of` in its loss or metrics")
        for node in nodes:
            fix.enclose(node, "kept.value_of")
        yield fix.finding(idioms.SYMBOLIC_TENSORS, call.node, message)


def _may_be_loaded(script: Script, model: ast.expr) -> bool:
    """tf.keras saved the added terms with a model, and ours are not saved."""
    is_saved = any(may_be_one_model(script, call.receiver, model) for call in script.method_calls("save"))
    return script.mentions("load_model") and (is_saved or script.mentions("ModelCheckpoint"))


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def added(script: Script) -> Findings:
    for method, first in (("add_loss", "losses"), ("add_metric", "value")):
        for call in (call for call in added_terms(script, method) if not script.reference(call.node.func)):
            message, name = f"a Keras 3 model has no `{method}`", call.get("name")
            is_named = name or method == "add_loss"
            if (
                call.value(first) not in symbolic(script)
                or _may_be_loaded(script, call.receiver)
                or call.is_opaque
                or not is_named
            ):
                yield report(idioms.KERAS3_NAMES, call.node, f"{message}: {_IN_A_LAYER}")
                continue
            fix = Fix(script).keep(call.node.func, method).add(call, None, script.source(call.receiver))
            if spare := call.get("inputs", "aggregation"):
                fix.remove(call, spare)
            yield fix.finding(idioms.KERAS3_NAMES, call.node, message)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, until="eager")
def listed_in_keras_2(script: Script) -> Findings:
    for call, _ in listed_pairs(script):
        message = "`metrics_tensors` is gone: call `add_metric` before `compile`, or go on to `keras3`"
        yield report(idioms.KERAS_INTERNALS, call.receiver, message)


@rule("keras3", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_2)
def listed(script: Script) -> Findings:
    """Later rules take it from there."""
    for call, name in listed_pairs(script):
        assert isinstance(call.receiver, ast.Attribute)
        fix = Fix(script).replace(call.node.func, f"{script.source(call.receiver.value)}.add_metric")
        fix.add(call, "name", script.source(name.args[0])).replace_statement(script.scopes.statement_of(name))
        yield fix.finding(idioms.KERAS_INTERNALS, call.receiver, "`metrics_tensors` is gone")
