"""Models that were wired to a dataset's iterator, by `Input(tensor=...)` and `target_tensors`."""

import ast

from ....old_apis.defaults import FIT
from ...source.models import compile_calls, is_repeated, may_be_one_model, model_calls
from .. import Findings, Fix, Script, behaviours, idioms, rule


def _only_use(script: Script, target: ast.expr) -> ast.Name | None:
    bindings = script.scopes.lookup(target.id, target) if isinstance(target, ast.Name) else []
    uses = script.values.uses(bindings[0]) if len(bindings) == 1 else []
    return uses[0] if len(uses) == 1 else None


@rule("eager", keeps=behaviours.GRAPH_MODE)
def dataset_for_fit(script: Script) -> Findings:
    """Only where one `fit` reads the iterator, since a second would start the dataset again."""
    for call in script.method_calls("get_next"):
        match script.parent(call.node), script.values.evident(call.receiver):
            case (
                ast.Assign(targets=[ast.Tuple(elts=[inputs, targets])]) as unpacking,
                ast.Call(func=ast.Attribute(ast.Name() as dataset, "make_one_shot_iterator")) as iterator,
            ):
                fix = Fix(script).replace_statement(unpacking)
            case _:
                continue
        if isinstance(making := script.parent(iterator), ast.Assign):
            if len(making.targets) > 1 or not _only_use(script, making.targets[0]):
                continue
            fix.replace_statement(making)
        rebound = (
            found for found in script.scopes.lookup(dataset.id, dataset) if found.since[0] > iterator.lineno
        )
        if not any(rebound) and _rewire(
            fix, dataset.id, _only_use(script, inputs), _only_use(script, targets)
        ):
            message = "in eager mode a model cannot read an iterator's tensors: `fit` takes the dataset"
            yield fix.finding(idioms.SYMBOLIC_TENSORS, call.node, message)


def _rewire(fix: Fix, dataset: str, inputs: ast.Name | None, targets: ast.Name | None) -> bool:
    script = fix.script
    entries = [call for call in script.calls("Input") if inputs and call.value("tensor") is inputs]
    compiles = [
        (call, argument)
        for call in compile_calls(script)
        if (argument := call.get("target_tensors")) and getattr(argument.value, "elts", None) == [targets]
    ]
    if not entries or not compiles or entries[0].get("shape", "batch_shape", "dtype"):
        return False
    (entry,), ((compiling, wired),) = entries, compiles
    runs = [
        call
        for call in model_calls(script, ("fit", "evaluate", "predict", "train_on_batch"), FIT)
        if may_be_one_model(script, call.receiver, compiling.receiver)
    ]
    if [call.name for call in runs] != ["fit"]:
        return False
    (fit,), scope = runs, script.scopes.scope_of
    if (
        fit.get("x", "y")
        or fit.is_opaque
        or is_repeated(script, fit.node)
        or scope(fit.node) is not scope(entry.node)
    ):
        return False
    spec, tensor = f"{dataset}.element_spec[0]", entry.get("tensor")
    assert tensor
    fix.change(entry, tensor, "shape", f"{spec}.shape[1:]").add(entry, "dtype", f"{spec}.dtype.name")
    fix.remove(compiling, wired).add(fit, None, dataset)
    return True
