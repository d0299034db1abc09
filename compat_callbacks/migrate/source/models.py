"""Recognising Keras models, callbacks and symbolic tensors among a script's variables."""

import ast
from collections.abc import Iterator

from .calls import Call
from .script import Script
from .values import is_self

_MODEL_CLASSES = ("Model", "Sequential")
_MODEL_MAKERS = (
    *_MODEL_CLASSES,
    "models.clone_model",
    "models.load_model",
    "models.model_from_config",
    "models.model_from_json",
    "models.model_from_yaml",
    "utils.multi_gpu_model",
)
_MODEL_METHODS = ("fit_generator", "load_weights", "save_weights", "train_on_batch", "get_layer")
COMPILE = "optimizer loss metrics loss_weights sample_weight_mode weighted_metrics target_tensors"
FIT = (
    "x y batch_size epochs verbose callbacks validation_split validation_data shuffle class_weight "
    "sample_weight initial_epoch steps_per_epoch validation_steps"
)


def compile_calls(script: Script) -> Iterator[Call]:
    for call in script.method_calls("compile", COMPILE):
        names_keras_parameter = any(keyword.arg in ("optimizer", "loss") for keyword in call.node.keywords)
        if names_keras_parameter or (script.keras_packages and call.get("loss")):
            yield call


def model_calls(script: Script, method: str, signature: str = "") -> Iterator[Call]:
    """Calls of a method that other libraries have too, such as `fit` or `save`, on Keras models only."""
    return (call for call in script.method_calls(method, signature) if is_model(script, call.receiver))


def is_model(script: Script, node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute) and node.attr == "model" and is_self(node.value):
        owner = script.values.class_of(node)
        if owner and is_callback(script, owner):
            return True
    for origin in script.values.origins(node):
        if isinstance(origin, ast.Call):
            name = script.name_of(origin)
            if name in _MODEL_MAKERS or is_application(name):
                return True
            if set(base_names(script, script.values.definition(origin.func))) & set(_MODEL_CLASSES):
                return True
    telling = [call for method in _MODEL_METHODS for call in script.method_calls(method)]
    telling += [
        call for call in script.method_calls("fit") if call.get("steps_per_epoch", "use_multiprocessing")
    ]
    identity = script.values.identity(node)
    return any(
        script.values.identity(call.receiver) == identity for call in (*telling, *compile_calls(script))
    )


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


def is_callback(script: Script, definition: ast.ClassDef) -> bool:
    return any(
        name.startswith(("callbacks.", "compat_callbacks.")) for name in base_names(script, definition)
    )


def callback_classes(script: Script) -> Iterator[ast.ClassDef]:
    return (definition for definition in script.nodes(ast.ClassDef) if is_callback(script, definition))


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
            if isinstance(origin, ast.Call) and _applies_a_layer(script, origin):
                pending += origin.args[:1]
    return False


def _applies_a_layer(script: Script, call: ast.Call) -> bool:
    callees = script.values.origins(call.func)
    return any(script.name_of(callee).startswith("layers.") for callee in callees)
