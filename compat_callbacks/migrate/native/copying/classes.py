"""Turns a mixin, with the mixins that it derives from, into one subclass of Keras's class."""

import ast
import re
from collections.abc import Iterator

from .snippets import Snippet
from .sources import Module, NotCopyableError


def flattened(home: Module, mixin: ast.ClassDef, base: str, docstring: str) -> str:
    members: dict[str, str] = {}
    for each in reversed(list(_lineage(home, mixin))):
        for name, text in _members(home, each):
            if name in members and (call := f"super().{name}(") in text:
                shared = f"_shared_{name.strip('_')}"
                if shared in members:
                    raise NotCopyableError(f"three of {mixin.name}'s mixins extend `{name}`")
                members[shared] = members[name].replace(f"def {name}(", f"def {shared}(", 1)
                text = text.replace(call, f"self.{shared}(")
            members[name] = text
    methods = [text for text in members.values() if re.search("^    def ", text, re.MULTILINE)]
    attributes = "".join(text for text in members.values() if text not in methods)
    body = "\n".join(filter(None, [docstring, attributes, *methods]))
    return f"class {mixin.name}(keras.{base}):\n{body}"


def _lineage(home: Module, mixin: ast.ClassDef) -> Iterator[ast.ClassDef]:
    yield mixin
    for base in mixin.bases:
        definition = home.statements.get(ast.unparse(base), [None])[0]
        if not isinstance(definition, ast.ClassDef):
            raise NotCopyableError(f"{mixin.name} derives from a class outside {home.name}")
        yield from _lineage(home, definition)


def _members(home: Module, mixin: ast.ClassDef) -> Iterator[tuple[str, str]]:
    snippet: Snippet = home.snippet
    for member in mixin.body:
        match member:
            case ast.FunctionDef(name, decorator_list=decorators):
                if "keras_2_only" not in map(home.declaration, decorators):
                    # A property's setter has its getter's name.
                    is_setter = any(ast.unparse(each).startswith(f"{name}.") for each in decorators)
                    yield name + "=" * is_setter, snippet.block(member)
            case ast.Assign([target, *_]) | ast.AnnAssign(target, value=ast.expr()):
                if (name := ast.unparse(target)) != "__doc__":
                    yield name, snippet.block(member)
            case ast.ClassDef(name):
                yield name, snippet.block(member)
