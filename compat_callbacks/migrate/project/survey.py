"""What the other files of a project need to know of one."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ...old_apis.keras_names import keras_name
from ..source.age import Sign, signs_in
from ..source.marks import Mark, mark_in
from ..source.masks import mask_makers, masks_its_output
from ..source.models import called_name, is_application, is_model, may_be_freezing
from ..source.script import Script

_TRAINING_WORDS = {
    "fit_generator",
    "train_on_batch",
    "load_weights",
    "save_weights",
    "predict_classes",
    "epochs",
    "nb_epoch",
}


@dataclass(frozen=True)
class Survey:
    signs: frozenset[Sign]
    mark: Mark | None
    imports: frozenset[str]
    words: frozenset[str]
    uses_frameworks: bool
    has_main_guard: bool


def survey(script: Script) -> Survey:
    imports = frozenset(dotted for _, _, dotted in script.imports())
    loads_one = any(keras_name(dotted) or dotted.startswith("tensorflow") for dotted in imports)
    compiles = any(call.get("loss") for call in script.method_calls("compile", "optimizer loss"))
    tests = (ast.unparse(node.test) for node in script.tree.body if isinstance(node, ast.If))
    return Survey(
        frozenset(signs_in(script)),
        mark_in(script.text),
        imports,
        script.words.union(_traits(script)),
        uses_frameworks=loads_one or compiles or bool(script.words & _TRAINING_WORDS),
        has_main_guard=any("'__main__'" in test for test in tests),
    )


def _traits(script: Script) -> Iterator[str]:
    """What rules ask of a whole program through `Script.mentions`. The brackets set them apart from names."""
    for loop in script.scopes.of_type(ast.For, ast.While):
        yield from (f"repeats({called_name(node)})" for node in ast.walk(loop) if isinstance(node, ast.Call))
    if any(may_be_freezing(script)):
        yield "freezes()"
    if not script.keras_packages:
        return
    if mask_makers(script):
        yield from ["masks()", *["masked_output()"] * masks_its_output(script)]
    if any(is_application(call.name) and "VGG" not in call.name for call in script.calls("applications.")):
        yield "normalizing_application()"
    for node in script.nodes(ast.Return):
        function = script.scopes.scope_of(node)
        if node.value and isinstance(function, ast.FunctionDef) and is_model(script, node.value):
            yield f"gives_a_model({function.name})"
    for target in script.nodes(ast.Attribute):
        if isinstance(target.ctx, ast.Store) and is_model(script, target):
            yield f"holds_a_model({target.attr})"
