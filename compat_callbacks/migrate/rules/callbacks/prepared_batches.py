"""A generator that is a method of a callback, whose `on_train_begin` prepares its data."""

import ast

from ...source.batches import DATA
from ...source.models import callback_classes, fit_calls, methods_of
from ...source.values import is_self, within
from .. import Findings, Script, behaviours, idioms, report, rule


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def drawn_too_early(script: Script) -> Findings:
    preparing = {owner for owner, _ in methods_of(callback_classes(script), "on_train_begin")}
    message = (
        "`fit` now draws a batch before `on_train_begin` has prepared this generator's data: "
        "prepare it before `fit`, in a method of another name"
    )
    for fit in fit_calls(script) if preparing else ():
        data = fit.value(*DATA)
        for call in within(script.values.evident(data), ast.Call) if data else ():
            if isinstance(call.func, ast.Attribute) and not is_self(call.func.value):
                made = (each for each in script.values.origins(call.func.value) if isinstance(each, ast.Call))
                if any(script.values.definition(each.func) in preparing for each in made):
                    yield report(idioms.GENERATOR_STEPS, call, message)
