"""A `Sequence` whose `on_epoch_end` moves it on, so that it matters how often Keras calls that."""

import ast
from collections.abc import Iterator

from ...source.models import called_name, fit_calls, methods_of, subclasses_of
from ...source.values import is_self, within
from .. import Findings, Phase, Script, behaviours, idioms, report, rule

_MOVING_ON = ("next", "pop", "popleft", "append", "rotate", "readline")
_SHUFFLING = ("shuffle", "permutation", "sample", "choice")


def _is_a_step(node: ast.AST) -> bool:
    match node:
        case ast.AugAssign(target=ast.Attribute(value=owner)):
            return is_self(owner)
        case ast.Assign(targets=[ast.Attribute(value=owner) as target], value=value) if is_self(owner):
            parts = list(ast.walk(value))
            called = {called_name(part) for part in parts if isinstance(part, ast.Call)}
            is_reordered = isinstance(value, ast.Subscript) or called.intersection(_SHUFFLING)
            return not is_reordered and ast.unparse(target) in map(ast.unparse, parts)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name, value=ast.Attribute())):
            return name in _MOVING_ON
    return False


def _advancing_hooks(script: Script) -> Iterator[ast.FunctionDef]:
    for _, hook in methods_of(subclasses_of(script, "utils.Sequence"), "on_epoch_end"):
        called = (script.values.definition(node.func) for node in within(hook, ast.Call))
        if any(_is_a_step(node) for code in (hook, *filter(None, called)) for node in ast.walk(code)):
            yield hook


@rule("eager", Phase.ARGUMENTS, keeps=behaviours.MODELS_AS_GRAPHS)
def without_workers(script: Script) -> Findings:
    for call in fit_calls(script):
        if script.setting(call, "workers") == 0:
            for hook in _advancing_hooks(script):
                message = (
                    "with `workers=0` this was never called, and now it is after each epoch: "
                    "remove the method to train as before"
                )
                yield report(idioms.GENERATOR_STEPS, hook, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def extra_calls(script: Script) -> Findings:
    for hook in _advancing_hooks(script):
        message = "Keras 3 calls this before the first epoch too: move the data on from a callback"
        yield report(idioms.GENERATOR_STEPS, hook, message)
