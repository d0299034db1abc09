"""Keras 3.16's `fit` repeats one order of the rows."""

import ast
from collections.abc import Iterator

from ....old_apis.defaults import FIT
from ....old_apis.renames import KEPT
from ...source.models import base_names, called_name, is_repeated, model_calls
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, rule

_PART = "reshuffle_each_epoch"
_HARM = "Keras 3.16's `fit` would take the rows in the same order in every epoch"
_WRAPPERS = ("KerasClassifier", "KerasRegressor")
_STREAMS = ("flow", "flow_from_directory", "flow_from_dataframe", "batch", "padded_batch", "prefetch")


@rule("keras3", Phase.ENVIRONMENT, keeps=behaviours.KERAS_2)
def repeated_orders(script: Script) -> Findings:
    """After `long_fits`, since `kept.fit` needs no help."""
    place = None if _PART in script.words else next(_reshuffling_calls(script), None)
    if place:
        fix = Fix(script)
        fix.after_kept_import(f"\n# {_HARM}.\n{fix.spell_kept(_PART, has_moved=True)}()")
        yield fix.finding(idioms.REPEATED_ORDER, place, _HARM)


def _reshuffling_calls(script: Script) -> Iterator[ast.Call]:
    fits = [call for call in _fits(script) if _may_shuffle_arrays(script, call)]
    yield from (call.node for call in fits if len(fits) > 1 or _may_run_again(script, call))
    yield from (node for node in script.nodes(ast.Call) if called_name(node) in _WRAPPERS)
    if script.suspects(idioms.REPEATED_ORDER):  # a library calls `fit`
        yield from (call.node for call in script.method_calls("compile"))


def _fits(script: Script) -> Iterator[Call]:
    """Also of a model that another file makes: the part does no harm where the guess is wrong."""
    known = {call.node for call in model_calls(script, "fit", FIT)}
    for call in script.method_calls("fit", FIT):
        has_epochs = any(keyword.arg in ("epochs", "nb_epoch") for keyword in call.node.keywords)
        is_likely = has_epochs and script.mentions("keras", "tf_keras")
        if (call.node in known or is_likely) and not script.name_of(call.node).startswith(KEPT):
            yield call


def _may_shuffle_arrays(script: Script, call: Call) -> bool:
    if not script.setting(call, "shuffle"):
        return False
    if script.given(call, "y") or script.given(call, "batch_size"):
        return True
    data = call.value("x")
    origins = script.values.origins(data) if data else []
    is_stream = bool(origins) and all(_is_a_stream(script, origin) for origin in origins)
    return not is_stream and not script.given(call, "steps_per_epoch")


def _is_a_stream(script: Script, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.GeneratorExp)
    definition = script.values.definition(node.func)
    return (
        called_name(node) in (*_STREAMS, "endless")
        or any(name.endswith(("Sequence", "PyDataset")) for name in base_names(script, definition))
        or (
            isinstance(definition, ast.FunctionDef)
            and any(isinstance(part, ast.Yield) for part in ast.walk(definition))
        )
    )


def _may_run_again(script: Script, call: Call) -> bool:
    """A function may be called from anywhere, and any number of times."""
    return (
        call.is_opaque
        or bool(script.given(call, "epochs", "nb_epoch", unless=1))
        or is_repeated(script, call.node)
        or script.scopes.scope_of(call.node) is not script.tree
    )
