"""Recognising Keras models, callbacks and symbolic tensors among a script's variables."""

import ast
from collections.abc import Iterable, Iterator

from ...old_apis.defaults import COMPILE, FIT
from ...sources.scopes import Function, start
from .calls import Call
from .script import Script
from .values import is_self

_MODEL_CLASSES = ("Model", "Sequential")
_MODEL_MAKERS = (
    *_MODEL_CLASSES,
    *(f"{name}.from_config" for name in _MODEL_CLASSES),
    "models.clone_model",
    "models.load_model",
    "models.model_from_config",
    "models.model_from_json",
    "models.model_from_yaml",
    "utils.multi_gpu_model",
)
_MODEL_METHODS = ("fit_generator", "load_weights", "save_weights", "train_on_batch", "get_layer")
GENERATOR_METHODS = {
    "fit_generator": "generator steps_per_epoch epochs verbose callbacks validation_data validation_steps",
    "evaluate_generator": "generator steps",
    "predict_generator": "generator steps",
}
LOOP_METHODS = ("fit", "evaluate", "predict", *GENERATOR_METHODS)
ADD_WEIGHT = "name shape dtype initializer regularizer trainable constraint"
LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp)


def compile_calls(script: Script) -> Iterator[Call]:
    for call in script.method_calls("compile", COMPILE):
        names_keras_parameter = any(keyword.arg in ("optimizer", "loss") for keyword in call.node.keywords)
        if names_keras_parameter or (script.keras_packages and call.get("loss")):
            yield call


def compiled_with(script: Script, *keywords: str) -> list[tuple[Call, ast.expr]]:
    """Each value that a `compile` is given for one of these keywords, with the call."""
    return [(call, value) for call in compile_calls(script) for value in map(call.value, keywords) if value]


def objectives(script: Script, *keywords: str) -> list[tuple[Call, ast.expr]]:
    """The same, for each single loss or metric."""
    return [
        (call, leaf) for call, value in compiled_with(script, *keywords) for leaf in leaves(script, value)
    ]


def model_calls(script: Script, methods: str | Iterable[str], signature: str = "") -> Iterator[Call]:
    """Calls of methods that other libraries have too, such as `fit` or `save`, on Keras models only."""
    # The run saw a model's `fit` on the line that now has `kept.fit`.
    calls = (call for call in script.method_calls(methods, signature) if not _is_ours(script, call))
    return (call for call in calls if is_model(script, call.receiver) or script.seen(call.node).ran)


def _is_ours(script: Script, call: Call) -> bool:
    return script.name_of(call.node).startswith("compat_callbacks.kept.")


def fit_calls(script: Script) -> Iterator[Call]:
    yield from model_calls(script, "fit", FIT)
    yield from script.method_calls("fit_generator", GENERATOR_METHODS["fit_generator"])


def training_calls(script: Script) -> Iterator[Call]:
    yield from fit_calls(script)
    yield from script.method_calls("train_on_batch")


def batch_size_for(script: Script, callback: ast.Call) -> int | None:
    """The one batch size of all the `fit` calls that get this callback."""
    sizes: set[object] = set()
    for fit in (
        *script.method_calls("fit", FIT),
        *script.method_calls("fit_generator", GENERATOR_METHODS["fit_generator"]),
    ):
        callbacks = fit.value("callbacks")
        if callbacks and callback in script.values.ingredients(callbacks):
            has_default = fit.get("y") and not fit.get("batch_size", "steps_per_epoch") and not fit.is_opaque
            written = 32 if has_default else script.setting(fit, "batch_size")
            sizes.update(script.seen(fit.node).batch_size or [written])
    size = sizes.pop() if len(sizes) == 1 else None
    return size if isinstance(size, int) else None


def leaves(script: Script, node: ast.expr | None, depth: int = 0) -> list[ast.expr]:
    """The items of a list of losses or metrics, of a list of such lists, or of a dictionary's values."""
    found: list[ast.expr] = []
    origins = script.values.origins(node) if node and depth < 4 else []
    if node and len(origins) == 1 and not isinstance(origins[0], ast.List | ast.Tuple | ast.Dict):
        is_by_name = script.values.evident(node) is origins[0] or isinstance(node, ast.Call)
        return [node] if is_by_name or not isinstance(origins[0], ast.Constant) else origins
    for origin in origins:
        items = origin.values if isinstance(origin, ast.Dict) else getattr(origin, "elts", None)
        found += (
            [origin]
            if items is None
            else [leaf for item in items for leaf in leaves(script, item, depth + 1)]
        )
    return found


def given_functions(script: Script, value: ast.expr) -> Iterator[Function]:
    """The functions of this file that a loss, a list of metrics or the like may be."""
    for leaf in leaves(script, value):
        for definition in dict.fromkeys(map(script.values.definition, (leaf, *script.values.origins(leaf)))):
            if isinstance(definition, Function):
                yield definition


def called_functions(script: Script, value: ast.expr | None) -> Iterator[Function]:
    """`given_functions`, with those that an earlier step has wrapped in a part of ours."""
    for leaf in leaves(script, value):
        if isinstance(leaf, ast.Call) and script.name_of(leaf).startswith("compat_callbacks."):
            yield from (function for inner in leaf.args for function in called_functions(script, inner))
        else:
            yield from given_functions(script, leaf)


def outer_names(script: Script, function: Function) -> Iterator[ast.Name]:
    """Where a function's body reads a variable that is not its own."""
    own = set(ast.walk(function))
    body = function.body if isinstance(function.body, list) else [function.body]
    for node in (node for part in body for node in ast.walk(part)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if own.isdisjoint(
                binding.node for binding in script.scopes.lookup(name, node)
            ):
                yield node


def last_layer(script: Script, model: ast.expr, ignoring: tuple[str, ...] = ()) -> Call | None:
    """The layer that is written last, if the model is made here in one go and has one output."""
    parts = script.values.ingredients(model)
    layers = [
        call for call in script.calls("layers.") if call.node in parts and call.short_name not in ignoring
    ]
    makers = [call for call in script.calls("Model", "Sequential") if call.node in parts]
    if len(makers) != 1 or len({script.scopes.scope_of(call.node) for call in (*layers, *makers)}) != 1:
        return None
    if makers[0].name == "Sequential":
        return max(layers, key=lambda call: start(call.node), default=None)
    output = written_outputs(makers[0])
    while output and (applied := max(script.values.origins(output), key=start)) is not None:
        if not isinstance(applied, ast.Call) or not isinstance(applied.func, ast.Call) or not applied.args:
            return None
        if found := next((call for call in layers if call.node is applied.func), None):
            return found
        output = (
            applied.args[0]
            if start(applied) > start(max(script.values.origins(applied.args[0]), key=start))
            or isinstance(applied.args[0], ast.Call)
            else None
        )
    return None


def last_activation(script: Script, model: ast.expr) -> str | None:
    layer = last_layer(script, model, ignoring=("Dropout",))
    if not layer:
        return None
    value = layer.value("activation")
    name = script.values.constant(value) if value else layer.short_name.lower()
    return name if isinstance(name, str) else script.name_of(value).rpartition(".")[2] or None


def output_counts(script: Script, call: Call) -> set[int]:
    """How many outputs the model of a `compile` may have. It is empty if nothing shows that."""
    if seen := script.seen(call.node).outputs:
        return set(seen)
    for value in filter(None, (call.value("loss"), call.value("loss_weights"))):
        if isinstance(listed := script.values.evident(value), ast.List):
            return {len(listed.elts)}
    counts = built_output_counts(script, call.receiver)
    loss = call.value("loss")
    return counts or (
        {len(named.keys)} if loss and isinstance(named := script.values.evident(loss), ast.Dict) else set()
    )


def built_output_counts(script: Script, model: ast.expr) -> set[int]:
    """How many outputs each `Model(...)` has that this may be."""
    origins = script.values.origins(model)
    return {len(outputs_of(script, made)) or 1 for made in script.calls("Model") if made.node in origins}


def written_outputs(model: Call) -> ast.expr | None:
    return model.value("outputs", "output") or next(iter(model.node.args[1:]), None)


def outputs_of(script: Script, model: Call) -> list[ast.expr]:
    outputs = written_outputs(model)
    return getattr(script.values.evident(outputs), "elts", [outputs]) if outputs else []


def is_repeated(script: Script, node: ast.AST, depth: int = 0) -> bool:
    """Whether code is in a loop, or in a function that a loop of the project may call."""
    for ancestor in script.scopes.ancestors(node):
        if isinstance(ancestor, LOOPS) and not any(node in ast.walk(head) for head in _heads(ancestor)):
            return True
        if isinstance(ancestor, ast.FunctionDef):
            callers = (call for call in script.nodes(ast.Call) if called_name(call) == ancestor.name)
            is_looped = ancestor.name in script.program.repeated_functions
            return is_looped or (depth < 3 and any(is_repeated(script, call, depth + 1) for call in callers))
    return False


def _heads(loop: ast.AST) -> list[ast.expr]:
    """What a loop runs over, which is computed once."""
    first = getattr(loop, "generators", [loop])[0]
    return [first.iter] if hasattr(first, "iter") else []


def called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def trainable_flags(script: Script) -> Iterator[tuple[ast.Attribute, object]]:
    """Each assignment to `trainable`, in the order written, with its value."""
    for assignment in script.nodes(ast.Assign):
        for target in assignment.targets:
            if isinstance(target, ast.Attribute) and target.attr == "trainable" and not is_self(target.value):
                yield target, script.values.constant(assignment.value)


def may_be_freezing(script: Script) -> Iterator[ast.Attribute]:
    return (target for target, flag in trainable_flags(script) if flag is not True)


def is_layer_of_a_model(script: Script, node: ast.expr) -> bool:
    match script.values.evident(node):
        case (
            ast.Subscript(value=ast.Attribute(attr="layers")) | ast.Call(func=ast.Attribute(attr="get_layer"))
        ):
            return True
    lists = script.values.loops_over(node)
    return any(getattr(unsliced(source), "attr", "") == "layers" for source in lists)


def unsliced(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


def is_in_a_callback(script: Script, node: ast.AST) -> bool:
    return script.values.class_of(node) in callback_classes(script)


def is_made_as_a_model(script: Script, node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute):
        is_a_callbacks = node.attr == "model" and is_in_a_callback(script, node)
        if is_a_callbacks if is_self(node.value) else node.attr in script.program.model_attributes:
            return True
    listed = [item for source in script.values.loops_over(node) for item in script.values.items(source)]
    for origin in (origin for each in (node, *listed) for origin in script.values.origins(each)):
        if isinstance(origin, ast.Call):
            name = script.name_of(origin)
            if name in _MODEL_MAKERS or is_application(name):
                return True
            if name and name.rpartition(".")[2] in script.program.model_functions:
                return True
            if set(base_names(script, script.values.definition(origin.func))) & set(_MODEL_CLASSES):
                return True
    return False


def is_model(script: Script, node: ast.expr) -> bool:
    if is_made_as_a_model(script, node):
        return True
    telling = list(script.method_calls(_MODEL_METHODS))
    telling += [
        call
        for call in script.method_calls("fit")
        if call.get("steps_per_epoch", "use_multiprocessing")
        or (script.keras_packages and call.get("epochs"))
    ]
    # Our parts of the same names take the model first.
    models = (
        call.node.args[0] if call.node.args and script.reference(call.node.func) else call.receiver
        for call in (*telling, *compile_calls(script))
    )
    return script.values.identity(node) in map(script.values.identity, models)


def is_made_by_keras(script: Script, node: ast.expr) -> bool:
    """Whether this is a model of one of Keras's own classes, whatever its origin."""
    names = [
        script.name_of(origin) if isinstance(origin, ast.Call) else ""
        for origin in script.values.origins(node)
    ]
    return bool(names) and all(name in _MODEL_MAKERS or is_application(name) for name in names)


def may_be_one_model(script: Script, first: ast.expr, second: ast.expr) -> bool:
    if script.values.identity(first) == script.values.identity(second):
        return True
    # Two names in one function are two models, even if one function of the script's made both.
    is_elsewhere = script.scopes.scope_of(first) is not script.scopes.scope_of(second)
    return is_elsewhere and not set(script.values.origins(first)).isdisjoint(script.values.origins(second))


def is_application(name: str) -> bool:
    return name.startswith("applications.") and name.rpartition(".")[2][0].isupper()


def base_names(script: Script, definition: ast.AST | None) -> Iterator[str]:
    """The library classes that a class of this file derives from."""
    pending, seen = [definition], set()
    while pending:
        current = pending.pop()
        if isinstance(current, ast.ClassDef) and current not in seen:
            seen.add(current)
            yield from filter(None, map(script.name_of, current.bases))
            pending += map(script.values.definition, current.bases)


def is_normalizing_application(name: str) -> bool:
    return is_application(name) and "VGG" not in name


def subclasses_of(script: Script, *modules: str) -> Iterator[ast.ClassDef]:
    """The classes of this file that derive from one whose name starts so."""
    for definition in script.nodes(ast.ClassDef):
        if any(name.startswith(modules) for name in base_names(script, definition)):
            yield definition


def methods_of(owners: Iterable[ast.ClassDef], *names: str) -> list[tuple[ast.ClassDef, ast.FunctionDef]]:
    members = ((owner, member) for owner in owners for member in owner.body)
    return [
        (owner, each) for owner, each in members if isinstance(each, ast.FunctionDef) and each.name in names
    ]


def callback_classes(script: Script) -> list[ast.ClassDef]:
    return list(subclasses_of(script, "callbacks.", "compat_callbacks."))


def may_be_a_layer(script: Script, node: ast.expr) -> bool:
    return any(script.name_of(origin).startswith("layers.") for origin in script.values.origins(node))


def is_symbolic(script: Script, node: ast.expr) -> bool:
    """Whether a variable holds a tensor of the functional API: an `Input`, or what layers made of one."""
    seen: set[ast.expr] = set()
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.List | ast.Tuple):
            pending += current.elts
            continue
        for origin in set(script.values.origins(current)) - seen:
            seen.add(origin)
            if script.name_of(origin) == "Input" and isinstance(origin, ast.Call):
                return True
            if isinstance(origin, ast.Attribute) and origin.attr in ("input", "output"):
                return bool(script.keras_packages)
            if isinstance(origin, ast.Call) and may_be_a_layer(script, origin.func):
                pending += origin.args[:1]
    return False
