"""The states and constants that a recurrent layer is given, and the states that it returns."""

import ast
import collections

from ...source.masks import RECURRENT
from .. import Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_FLAT = "the states of stacked cells were one flat list, and are now a list for each cell"


def _applications(script: Script) -> dict[ast.AST, list[ast.Call]]:
    """Where each layer is called on its inputs."""
    found: dict[ast.AST, list[ast.Call]] = collections.defaultdict(list)
    for node in script.nodes(ast.Call):
        for origin in dict.fromkeys(script.values.origins(node.func)):
            found[origin].append(node)
    return found


def _keywords(calls: list[ast.Call]) -> set[str | None]:
    return {keyword.arg for call in calls for keyword in call.keywords}


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def stacked_states(script: Script) -> Findings:
    for call in script.stock_calls("layers.RNN"):
        if not call.is_standalone or not (cell := call.value("cell")):
            continue
        given = script.values.evident(cell)
        is_one_cell = isinstance(given, ast.Call) and script.name_of(given) != "layers.StackedRNNCells"
        is_given_states = "initial_state" in _keywords(_applications(script)[call.node])
        if is_one_cell or not (is_given_states or script.given(call, "return_state", unless=False)):
            continue
        if script.had(behaviours.REVERSED_CELL_STATES, call) or script.mentions("reverse_state_order"):
            advice = "which started with the last cell: regroup them wherever they are read or given"
            yield report(idioms.RNN_DEFAULTS, call.node, f"{_FLAT}; {advice}")
        else:
            fix = Fix(script).keep(call.node.func, "RNN").add(call, "flat_states", "True")
            yield fix.finding(idioms.RNN_DEFAULTS, call.node, _FLAT)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS, mentions=("constants",))
def shapes_of_constants(script: Script) -> Findings:
    for call in script.calls("layers.RNN"):
        is_standalone = call.is_standalone or call.is_kept
        if is_standalone and "constants" in _keywords(_applications(script)[call.node]):
            fix = Fix(script).keep(call.node.func, "RNN").default(call, {"build_with_constants": True})
            message = "the cell's `build` got the shapes of the constants too, and now gets a step's alone"
            yield fix.finding(idioms.OWN_LAYERS, call.node, message)


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2, mentions=("constants",))
def constants(script: Script) -> Findings:
    message = "Keras 3's recurrent layers refuse `constants=`"
    for call in script.stock_calls("layers.RNN"):
        if "constants" in _keywords(_applications(script)[call.node]):
            yield kept(script, call, idioms.KERAS3_ARGUMENTS, message)
    for call in script.calls("layers.Bidirectional"):
        if "constants" in _keywords(_applications(script)[call.node]):
            advice = "run a `kept.RNN` in each direction, and concatenate them"
            yield report(idioms.KERAS3_ARGUMENTS, call.node, f"{message}: {advice}")


@rule("keras3", keeps=behaviours.KERAS_2)
def states_among_inputs(script: Script) -> Findings:
    message = "Keras 3 takes a list of inputs for the sequence alone, and not for it and the first states"
    applications = _applications(script)
    for layer in script.calls(*(name for name in RECURRENT if name != "layers.RNN")):
        for node in applications[layer.node]:
            match node.args:
                case [ast.List([sequence, *states]) as inputs] if states and not isinstance(
                    sequence, ast.Starred
                ):
                    listed = ", ".join(map(script.source, states))
                    fix = Fix(script).replace(inputs, f"{script.source(sequence)}, initial_state=[{listed}]")
                    yield fix.finding(idioms.KERAS3_ARGUMENTS, node, message)
