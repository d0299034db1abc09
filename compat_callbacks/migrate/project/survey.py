"""What the other files of a project need to know of one."""

import ast
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from ...dating.signs import Signs
from ...old_apis.keras_names import keras_name
from ...sources.loans import meanings
from ...sources.python2.evidence import python_signs
from ..source.facts import ProgramFacts
from ..source.masks import mask_makers, masks_its_output
from ..source.models import called_name, is_model, is_normalizing_application, may_be_freezing
from ..source.script import Script
from ..source.values import within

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
    signs: Signs
    imports: frozenset[str]
    facts: ProgramFacts
    uses_frameworks: bool
    has_main_guard: bool

    @property
    def words(self) -> frozenset[str]:
        return self.facts.words


def survey(
    script: Script,
    named_tensorflow: str | None,
    as_written: str | None = None,
    kernel: tuple[int, str] | None = None,
) -> Survey:
    python = python_signs(script.text, script.scopes, as_written, kernel)
    imports = frozenset(dotted for _, _, dotted in script.imports())
    libraries = (*imports, *meanings(script.context.loans).values())
    loads_one = any(keras_name(dotted) or dotted.startswith("tensorflow") for dotted in libraries)
    compiles = any(call.get("loss") for call in script.method_calls("compile", "optimizer loss"))
    tests = (ast.unparse(node.test) for node in script.tree.body if isinstance(node, ast.If))
    return Survey(
        dataclasses.replace(script.signs, named_tensorflow=named_tensorflow, python=python),
        imports,
        _facts(script),
        uses_frameworks=loads_one or compiles or bool(script.words & _TRAINING_WORDS),
        has_main_guard=any("'__main__'" in test for test in tests),
    )


def _given_names(script: Script) -> Iterator[str]:
    for keyword in (node for node in script.nodes(ast.keyword) if node.arg == "name"):
        for origin in script.values.origins(keyword.value):
            yield from (node.value for node in within(origin, ast.Constant) if isinstance(node.value, str))


def _facts(script: Script) -> ProgramFacts:
    in_loops = (node for loop in script.scopes.of_type(ast.For, ast.While) for node in within(loop, ast.Call))
    assigned = [node for node in script.nodes(ast.Attribute) if isinstance(node.ctx, ast.Store)]
    facts = ProgramFacts(
        script.words,
        repeated_functions=frozenset(map(called_name, in_loops)),
        methods=frozenset(
            node.name
            for node in script.nodes(ast.FunctionDef)
            if isinstance(script.parent(node), ast.ClassDef)
        ),
        given_names=frozenset(_given_names(script)),
        assigns_trainable=any(node.attr == "trainable" for node in assigned),
        freezes=any(may_be_freezing(script)),
    )
    if not script.keras_packages:
        return facts
    givers = (node for node in script.nodes(ast.Return) if node.value and is_model(script, node.value))
    applications = (call.name for call in script.calls("applications."))
    return dataclasses.replace(
        facts,
        model_functions=frozenset(
            found.name for found in map(script.scopes.scope_of, givers) if isinstance(found, ast.FunctionDef)
        ),
        model_attributes=frozenset(node.attr for node in assigned if is_model(script, node)),
        masks=bool(mask_makers(script)),
        masks_its_output=bool(mask_makers(script)) and masks_its_output(script),
        has_normalizing_application=any(map(is_normalizing_application, applications)),
    )
