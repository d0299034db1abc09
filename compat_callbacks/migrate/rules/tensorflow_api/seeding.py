"""Seeds. Keras now draws those of its initializers from Python's generator."""

import ast

from ....old_apis.keras_names import STANDALONE
from .. import Findings, Fix, Script, behaviours, idioms, rule


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, imports_keras=True)
def python_seed(script: Script) -> Findings:
    if any(script.calls("random.seed")):
        return
    calls = list(script.v1_calls("set_random_seed", "random.set_random_seed"))
    if STANDALONE in script.keras_packages:
        calls += script.calls("numpy.random.seed")
    for call in calls:
        statement, seed = script.parent(call.node), call.arguments and call.arguments[0].value
        if isinstance(statement, ast.Expr) and isinstance(seed, ast.Constant | ast.Name | ast.Attribute):
            fix = Fix(script)
            code = f"{fix.spell('random.seed', call.node)}({script.source(seed)})"
            fix.insert_after(statement, f"{code}  # Keras seeds its initializers from this")
            message = "this no longer fixes the first weights: `random.seed` does, though to other values"
            yield fix.finding(idioms.NUMPY_SEEDING, call.node, message)
            return
