"""The states of an `RNN` that is given several cells."""

import ast

from .. import Findings, Script, behaviours, idioms, report, rule


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def stacked_states(script: Script) -> Findings:
    for call in script.calls("layers.RNN"):
        cell, returns_state = call.value("cell"), script.given(call, "return_state", unless=False)
        if not (call.is_standalone and cell and returns_state):
            continue
        given = script.values.evident(cell)
        is_one_cell = isinstance(given, ast.Call) and script.name_of(given) != "layers.StackedRNNCells"
        if not is_one_cell:
            message = (
                "the states of stacked cells came as one flat list, and now come as a list for each cell"
            )
            yield report(idioms.RNN_DEFAULTS, call.node, message)
