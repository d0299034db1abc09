"""Where a script makes the batches that it gives to Keras."""

import ast
from collections.abc import Iterator

from .models import LOOP_METHODS, base_names
from .script import Script
from .values import returned, within

DATA = ("x", "generator")


def batches_of(script: Script) -> list[ast.expr]:
    """The expressions that give the batches of the script's generators and sequences."""
    calls = script.method_calls(LOOP_METHODS, "x")
    sources = [
        value for call in calls for value in (call.value(*DATA), call.value("validation_data")) if value
    ]
    parts = {node for source in sources for node in script.values.ingredients(source)}
    makers = {script.values.definition(node.func) for node in parts if isinstance(node, ast.Call)}
    origins = (origin for source in sources for origin in script.values.origins(source))
    batches: list[ast.expr | None] = [
        origin.elt for origin in origins if isinstance(origin, ast.GeneratorExp)
    ]
    for function in script.nodes(ast.FunctionDef):
        owner = script.values.class_of(function)
        if function.name == "__getitem__" and (
            owner in makers or "utils.Sequence" in base_names(script, owner)
        ):
            batches += returned(function)
        elif function in makers or (
            script.context.is_in_project and script.mentions("fit_generator", "steps_per_epoch")
        ):
            yields = [node.value for node in within(function, ast.Yield)]
            batches += [batch for batch in yields if function in makers or isinstance(batch, ast.Tuple)]
    found = [batch for batch in batches if batch]
    return list(dict.fromkeys([*found, *(made for batch in found for made in _from_helpers(script, batch))]))


def _from_helpers(script: Script, batch: ast.expr) -> Iterator[ast.expr]:
    """What a function returns that is passed on as the batch, whole or as in `x, y = load()`."""
    sources = [batch]
    names = [part for part in getattr(batch, "elts", ()) if isinstance(part, ast.Name)]
    for name in names[:1]:
        for binding in script.scopes.lookup(name.id, name):
            match script.scopes.statement_of(binding.node):
                case ast.Assign(targets=[ast.Tuple() as parts], value=value) if ast.unparse(
                    parts
                ) == ast.unparse(batch):
                    sources.append(value)
    for source in sources:
        if isinstance(script.values.evident(source), ast.Call):
            yield from (found for found in script.values.origins(source) if isinstance(found, ast.Tuple))


def is_dataset(script: Script, data: ast.expr) -> bool:
    names = (script.name_of(node) for node in script.values.ingredients(data))
    return any(name.startswith("tensorflow.") and ".data." in name for name in names)
