"""The shape, type and nesting in which arrays, and above all targets, reach a model."""

import ast
from collections.abc import Iterator

from ....sources.scopes import Function
from ...source.batches import batches_of
from ...source.models import compile_calls, compiled_with, given_functions, leaves, model_calls, output_counts
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, idioms, report, rule
from .losses import own_functions


def _reads_its_targets(function: Function) -> bool:
    names = [parameter.arg for parameter in function.args.args if parameter.arg != "self"][:1]
    return not names or any(getattr(node, "id", None) in names for node in ast.walk(function))


def _given_columns(script: Script, function: ast.expr, message: str) -> Finding:
    return (
        Fix(script).enclose(function, "kept.column_targets").finding(idioms.FLAT_TARGETS, function, message)
    )


def _with_old_targets(script: Script, call: Call, keyword: str, message: str) -> Findings:
    for node in own_functions(script, call, keyword):
        functions = list(given_functions(script, node))
        if not functions or any(map(_reads_its_targets, functions)):
            yield _given_columns(script, node, message)


@rule("eager", keeps=behaviours.GRAPH_MODE)
def whole_numbers(script: Script) -> Findings:
    message = "a loss got its targets as floats, and in eager mode gets whole numbers as they are"
    for call in compile_calls(script):
        if script.seen(call.node).has_float_targets != [True]:
            yield from _with_old_targets(script, call, "loss", message)


@rule("keras3", keeps=behaviours.KERAS_2)
def flat_targets(script: Script) -> Findings:
    message = "Keras 2 made a column of floats of flat targets, and Keras 3 does not"
    for call in compile_calls(script):
        seen = script.seen(call.node)
        is_harmless = seen.has_flat_targets == [False] and seen.has_float_targets == [True]
        for keyword in () if is_harmless else ("loss", "metrics", "weighted_metrics"):
            yield from _with_old_targets(script, call, keyword, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def loaded_objectives(script: Script) -> Findings:
    """A file holds a function's name, and not the wrapper that `compile` was given."""
    message = "a loaded model gives this flat targets as they are, and Keras 2 made a column of floats"
    for call in script.calls("models.load_model"):
        table = (given := call.value("custom_objects")) and script.values.evident(given)
        if isinstance(table, ast.Dict) and script.setting(call, "compile") is not False:
            for node in (node for node in table.values if is_an_objective(script, node)):
                if any(map(_reads_its_targets, given_functions(script, node))):
                    yield _given_columns(script, node, message)


def is_an_objective(script: Script, node: ast.expr) -> bool:
    given = compiled_with(script, "loss", "metrics")
    compiled = {part for _, value in given for part in script.values.ingredients(value)}
    known = {script.values.definition(part) for part in compiled if isinstance(part, ast.Name)}
    return any(
        len(names := [parameter.arg for parameter in function.args.args]) > 1
        and ("true" in names[0] or (function in known and len(names) == 2))
        for function in given_functions(script, node)
    )


def _given(script: Script, part: str) -> Iterator[tuple[Call, ast.expr, str]]:
    """Each expression for the inputs (`x`) or targets (`y`) of arrays, with the name of its facts."""
    for method in ("fit", "evaluate", "train_on_batch", "test_on_batch", "predict"):
        for call in model_calls(script, method, "x" if method == "predict" else "x y"):
            if value := call.value(part):
                yield call, value, part
            pair = (data := call.value("validation_data")) and script.values.evident(data)
            if isinstance(pair, ast.Tuple | ast.List) and len(pair.elts) > 1:
                yield call, pair.elts["xy".index(part)], f"validation_{part}"


def _lists_numbers(script: Script, node: ast.expr) -> bool:
    match script.values.evident(node):
        case ast.BinOp(left=left):  # as in `[1] * good + [0] * bad`
            return _lists_numbers(script, left)
        case ast.List(elts=[_, *_] as items):
            numbers = (script.values.constant(getattr(item, "operand", item)) for item in items)
            return all(isinstance(number, int | float) for number in numbers)
    return False


def _collects_samples(script: Script, targets: ast.expr) -> bool:
    """Whether a list is filled in a loop, and no model here has several outputs for it to feed."""
    made = script.values.evident(targets)
    is_collected = isinstance(made, ast.ListComp) or (isinstance(made, ast.List) and not made.elts)
    compiles = list(compile_calls(script))
    is_built_here = bool(compiles) and any(script.calls("Model", "Sequential"))
    return is_collected and is_built_here and all(output_counts(script, call) <= {1} for call in compiles)


@rule("eager", Phase.ARGUMENTS, keeps=behaviours.MODELS_AS_GRAPHS)
def plain_lists(script: Script) -> Findings:
    found = [
        node
        for part in "xy"
        for call, node, name in _given(script, part)
        if script.seen(call.node).lists_numbers(name)
        or _lists_numbers(script, node)
        or (part == "y" and _collects_samples(script, node))
    ]
    message = "a plain list of samples is no longer taken for an array"
    for node in (node for node in dict.fromkeys(found) if script.name_of(node) != "numpy.array"):
        yield Fix(script).enclose(node, "numpy.array").finding(idioms.FLAT_TARGETS, node, message)


@rule("eager", Phase.ARGUMENTS, keeps=behaviours.MODELS_AS_GRAPHS)
def weighted_truth_values(script: Script) -> Findings:
    for call, node, name in _given(script, "y"):
        if name == "y" and call.get("class_weight") and isinstance(script.values.evident(node), ast.Compare):
            fix = Fix(script).follow(node, f".astype({script.literal('float32')})")
            yield fix.finding(idioms.FLAT_TARGETS, node, "`class_weight` no longer takes boolean targets")


def _is_a_table(script: Script, node: ast.expr, depth: int = 0) -> bool:
    """Whether this is evidently a `DataFrame`, or a part or the values of one."""
    match made := script.values.evident(node):
        case ast.Subscript(value) | ast.Attribute(value, "values" | "loc" | "iloc"):
            return _is_a_table(script, value, depth)
        case ast.Call() if script.name_of(made).startswith("pandas."):
            return True
        case ast.Call(ast.Attribute(value, "drop" | "dropna" | "fillna" | "copy" | "sample" | "to_numpy")):
            return _is_a_table(script, value, depth)
        case ast.Name(name) if depth < 4:
            sources = [each for each in script.values.origins(made) if each is not made]
            for binding in script.scopes.lookup(name, made):
                split = getattr(script.scopes.statement_of(binding.node), "value", None)
                if isinstance(split, ast.Call) and script.name_of(split).endswith("train_test_split"):
                    sources += split.args[:1]
            # In `table = table.drop(...)`, the other source decides.
            sources = [each for each in sources if made not in ast.walk(each)]
            return any(_is_a_table(script, each, depth + 1) for each in sources)
    return False


def _makes_truth_columns(script: Script) -> bool:
    columns = [
        node.value
        for node in script.nodes(ast.Assign)
        if isinstance(node.targets[0], ast.Subscript) and _is_a_table(script, node.targets[0])
    ]
    columns += [each.value for call in script.calls("pandas.DataFrame") for each in call.arguments[:1]]
    return any(
        isinstance(part, ast.Compare)
        or isinstance(getattr(part, "value", None), bool)
        or getattr(part, "attr", getattr(part, "id", "")) in ("bool", "isnull", "notnull", "isna", "isin")
        for column in columns
        if getattr(getattr(column, "func", None), "attr", "") != "astype" or "bool" in ast.unparse(column)
        for part in ast.walk(script.values.evident(column))
    )


@rule("eager", Phase.ARGUMENTS, keeps=behaviours.MODELS_AS_GRAPHS)
def mixed_tables(script: Script) -> Findings:
    message = "a table with both boolean and numeric columns is now refused"
    for _, node, _ in _given(script, "x") if _makes_truth_columns(script) else ():
        if _is_a_table(script, node):
            fix = Fix(script).follow(node, f".astype({script.literal('float32')})")
            yield fix.finding(idioms.FLAT_TARGETS, node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def named_single_targets(script: Script) -> Findings:
    in_batches = [part for batch in batches_of(script) for part in getattr(batch, "elts", ())[1:2]]
    message = "Keras 3 takes no dictionary for the targets of a single output"
    for targets in dict.fromkeys([*in_batches, *(node for _, node, _ in _given(script, "y"))]):
        match script.values.evident(targets):
            case ast.Dict(keys=[ast.expr() as key], values=[value]) as made:
                fix = Fix(script)
                if made is targets:
                    fix.replace(targets, script.source(value))
                elif not _gains_entries(script, targets):
                    fix.follow(targets, f"[{script.source(key)}]")
                if fix.edits:
                    yield fix.finding(idioms.KERAS3_ARGUMENTS, targets, message)


def _gains_entries(script: Script, table: ast.expr) -> bool:
    members = [node for node in script.nodes(ast.Subscript) if isinstance(node.ctx, ast.Store)]
    changed = [node.value for node in members] + [call.receiver for call in script.method_calls("update")]
    return script.values.identity(table) in map(script.values.identity, changed)


@rule("eager", keeps=behaviours.GRAPH_MODE, until="eager")
def missing_targets(script: Script) -> Findings:
    """Keras 3 has findings of its own for both."""
    for call in compile_calls(script):
        losses = call.value("loss")
        absent = [script.values.constant(loss) is None for loss in leaves(script, losses)]
        if (
            losses
            and any(absent)
            and not all(absent)
            and not isinstance(script.values.evident(losses), ast.Dict)
        ):
            message = (
                "in eager mode an output without a loss needs targets too: give the others' in a dictionary"
            )
            yield report(idioms.FLAT_TARGETS, call.node, message)
        elif all(absent) and script.mentions("add_loss"):
            message = (
                "without targets, the logged loss now counts a short batch as a full one: "
                "if that does no harm, --allow this"
            )
            yield report(idioms.METRIC_MEANS, call.node, message)
