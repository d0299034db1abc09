"""Records the public surface of the `compat_callbacks` that Python finds.

    cd tests/data/public_surface && PYTHONPATH=CHECKOUT_OF_A_RELEASE python record.py VERSION.json

The result maps each name, member and flag to its facts. A release's file is never recorded again.
"""

import argparse
import ast
import contextlib
import dataclasses
import importlib
import inspect
import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

PACKAGE = "compat_callbacks"
_PARTS = ("testing", "compare", "trainer", "kept", "kept.tf_keras", "kept.hparams", "kept.mnist", "kept.scikit_learn")
MODULES = (PACKAGE, *(f"{PACKAGE}.{part}" for part in _PARTS))
# Python's own protocols, and the private names that docs/tensorboard.md offers to subclasses.
PROMISED = {
    *("__bool__", "__str__", "__enter__", "__exit__"),
    *("_init_writer", "_write_logs", "_write_custom_summaries", "_fetch_callback"),
    *("_train_writer", "_val_writer"),
}
Facts = dict[str, Any]


def _is_ours(item: Any) -> bool:
    return item.__module__.partition(".")[0] == PACKAGE


def _parameters(function: Any) -> list[list[str]]:
    """Each is its name, its kind and, if it has one, its default."""
    return [
        [name, parameter.kind.name, *([] if parameter.default is parameter.empty else [repr(parameter.default)])]
        for name, parameter in inspect.signature(function).parameters.items()
        if not name.startswith("_")
    ]


def _attributes(cls: type) -> Iterator[str]:
    """What the class defines, and what its methods assign to `self`."""
    yield from vars(cls)
    if dataclasses.is_dataclass(cls):
        yield from (field.name for field in dataclasses.fields(cls))
    if cls.__qualname__ not in vars(sys.modules[cls.__module__]):  # `kept` makes it from a mixin, its first base
        return
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if ast.unparse(node.value) == "self":
                yield node.attr


def describe(path: str, item: Any) -> Iterator[tuple[str, Facts]]:
    if not inspect.isclass(item):
        yield path, {"parameters": _parameters(item)}
        return
    facts: Facts = {"parameters": _parameters(item)} if inspect.isfunction(item.__init__) and _is_ours(item.__init__) else {}
    # What Keras's own classes derive from is no promise of ours.
    parents = [base for cls in item.__mro__ if _is_ours(cls) for base in cls.__bases__ if base is not object]
    foreign = [base for base in item.__mro__[1:-1] if base in parents or base.__module__ == "builtins"]
    bases = [base.__name__ for base in foreign if not _is_ours(base) or base.__name__ in _exports()]
    yield path, facts | {"bases": bases}
    for name in sorted({name for cls in item.__mro__ if _is_ours(cls) for name in _attributes(cls)}):
        if not name.startswith("_") or name in PROMISED:
            member = getattr(item, name, None)
            yield f"{path}.{name}", {"parameters": _parameters(member)} if inspect.isroutine(member) else {}


def _offered_by(module: Any) -> list[str]:
    own = (name for name, item in vars(module).items() if getattr(item, "__module__", "") == module.__name__)
    return getattr(module, "__all__", None) or [name for name in own if not name.startswith("_")]


def _exports() -> set[str]:
    return {name for module in MODULES for name in _offered_by(importlib.import_module(module))}


def names() -> dict[str, Facts]:
    found: dict[str, Facts] = {}
    first_paths: dict[Any, str] = {}
    for module in map(importlib.import_module, MODULES):
        for name in _offered_by(module):
            path, item = f"{module.__name__}.{name}", getattr(module, name)
            if first_paths.setdefault(item, path) == path:
                found.update(describe(path, item))
            else:
                found[path] = {"same_as": first_paths[item]}
    return found


class _Caught(Exception):
    pass


def _parser(*command: str) -> argparse.ArgumentParser:
    """The parser that answers `compat-callbacks COMMAND --help`."""
    main = importlib.import_module(f"{PACKAGE}.cli").main
    patch = mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True, side_effect=_Caught)
    with patch as print_help, contextlib.suppress(_Caught):
        main([*command, "--help"])
    return print_help.call_args.args[0]


def flags() -> dict[str, Facts]:
    found: dict[str, Facts] = {}
    (commands,) = (action.choices for action in _parser()._actions if action.choices)
    for command in commands:
        actions = _parser(command)._actions
        positionals = [action for action in actions if not action.option_strings]
        for action in actions:
            for flag in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
                found[f"compat-callbacks {command} {flag}"] = {
                    "action": type(action).__name__,
                    "nargs": action.nargs,
                    # Python 3.12 changed what argparse says of an argument that takes the rest.
                    "required": action.required or action.nargs == argparse.REMAINDER,
                    "default": repr(action.default),
                    "choices": None if action.choices is None else list(action.choices),
                }
    return found


def surface() -> dict[str, Facts]:
    return names() | flags()


if __name__ == "__main__":
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in surface().items())
    Path(sys.argv[1]).write_text(f"{{\n{rows}\n}}\n")
    print("Recorded", sys.modules[PACKAGE].__file__)
