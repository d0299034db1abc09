"""The states of an `RNN` that is given several cells."""

import ast
from collections.abc import Iterator

from ....old_apis import behaviours, idioms
from ...editing.findings import Finding, report
from ...registry import rule
from ...source.script import Script


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def stacked_states(script: Script) -> Iterator[Finding]:
    for call in script.calls("layers.RNN"):
        cell, returns_state = call.value("cell"), call.value("return_state")
        if not (call.is_standalone and cell and returns_state):
            continue
        given = script.values.evident(cell)
        is_one_cell = isinstance(given, ast.Call) and script.name_of(given) != "layers.StackedRNNCells"
        if not is_one_cell and script.values.constant(returns_state) is not False:
            message = (
                "the states of stacked cells came as one flat list, and now come as a list for each cell"
            )
            yield report(idioms.RNN_DEFAULTS, call.node, message)
