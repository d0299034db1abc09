"""What one file's code shows of the Python that it was written for."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...old_apis.python2 import GONE_MEMBERS, MODULES, MODULES_OF_PYTHON_3
from ..scopes import Scopes, start
from ..text import split_lines
from .draft import Code
from .members import defined_names, is_dict_method
from .names import gone_builtin
from .operators import doubtful_divisions
from .syntax import has_future

# Users' files keep it, so it never changes.
TRANSLATED_MARK = "# translated from Python 2"
_SHEBANG = re.compile(r"#!.*\bpython([23])")
_TESTS_PYTHON = re.compile(r"version|\bPY_?[23]|\b(is_?)?py(thon)?_?[23]|hasattr|\bbytes\b", re.IGNORECASE)
_NEWER_NODES = (
    *(ast.JoinedStr, ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.NamedExpr, ast.Match),
    *(ast.AsyncFunctionDef, ast.Await),
)
_LONGEST_QUOTE = 40


class Trace(NamedTuple):
    shown: str
    line: int
    within: str = ""  # the function or class that holds it, which may never be used
    unless: str = ""  # a word with which the program may provide for it


@dataclass(frozen=True)
class PythonSigns:
    syntax: Trace | None = None  # that Python 3 does not parse
    only_2: tuple[Trace, ...] = ()  # fails on Python 3, when it is reached
    only_3: Trace | None = None
    declared: tuple[int, str] | None = None  # by a shebang or a notebook's kernel, and in which words
    doubt: Trace | None = None  # runs on both, perhaps with different results
    is_translated: bool = False
    used: frozenset[str] = frozenset()
    defined: frozenset[str] = frozenset()

    @property
    def may_be_python_2(self) -> bool:
        return bool(self.syntax) or not (self.is_translated or self.only_3)


def python_signs(
    text: str, scopes: Scopes, as_written: str | None = None, kernel: tuple[int, str] | None = None
) -> PythonSigns:
    """`as_written` is the file's own text, if it had to be respelled into `text`."""
    code, shebang = Code(text, scopes), _SHEBANG.match(text)
    pairs = enumerate(zip(split_lines(as_written or text), split_lines(text), strict=False), start=1)
    respelled = (Trace(_quoted(old), number) for number, (old, new) in pairs if old != new)
    syntax = next(respelled, None)
    imports = scopes.imported_names().values()
    return PythonSigns(
        syntax,
        tuple(_traces(code, _only_2(code))),
        next(_traces(code, _newer_syntax(code) if syntax else _only_3(code)), None),
        (int(shebang[1]), "the first line") if shebang else kernel,
        min(
            (Trace(_quoted(ast.unparse(n)), n.lineno) for n in _doubts(code)),
            key=lambda t: t.line,
            default=None,
        ),
        TRANSLATED_MARK in text,
        frozenset(getattr(node, "id", None) or getattr(node, "attr", "") for node in code.loads()),
        frozenset(
            [*defined_names(code), *(dotted.partition(".")[0] for dotted in imports)]
            + [f".{name}" for name in defined_names(code)]
            + [binding.name for binding in scopes.bindings if binding.scope is scopes.tree]
        ),
    )


def _quoted(source: str) -> str:
    source = "".join(character if character.isprintable() else " " for character in source).strip()
    return source if len(source) <= _LONGEST_QUOTE else source[: _LONGEST_QUOTE - 3] + "..."


def _traces(code: Code, found: Iterator[tuple[ast.AST, str, str]]) -> Iterator[Trace]:
    for node, shown, unless in sorted(found, key=lambda each: start(each[0])):
        outer = code.scopes.ancestors(node)
        if not (isinstance(node, ast.alias | ast.Name | ast.Attribute) and _is_guarded(code, node)):
            names = [each.name for each in outer if isinstance(each, ast.FunctionDef | ast.ClassDef)]
            yield Trace(shown, start(node)[0], names[-1] if names else "", unless)


def _is_guarded(code: Code, node: ast.AST) -> bool:
    """Whether it is in code that provides for both Pythons."""
    for outer in code.scopes.ancestors(node):
        if isinstance(outer, ast.If | ast.IfExp) and _TESTS_PYTHON.search(ast.unparse(outer.test)):
            return True
        if isinstance(outer, ast.BoolOp) and _TESTS_PYTHON.search(ast.unparse(outer.values[0])):
            return True
        is_short = isinstance(outer, ast.Try) and len(outer.body) == 1
        for handler in outer.handlers if isinstance(outer, ast.Try) else ():
            caught = ast.unparse(handler.type) if handler.type else "Exception"
            is_probe = "Exception" in caught and (isinstance(node, ast.alias) or is_short)
            if is_probe or re.search("(Import|ModuleNotFound|Name|Attribute)Error", caught):
                return True
    return False


def _only_2(code: Code) -> Iterator[tuple[ast.AST, str, str]]:
    for alias, dotted in code.scopes.imported_names().items():
        if (module := dotted.partition(".")[0]) in MODULES or dotted in GONE_MEMBERS:
            yield alias, f"import {dotted}", f"{module}.py"
    for node in code.loads():
        if (name := gone_builtin(code, node)) and (code.call_of(node) or name not in ("file", "buffer")):
            yield node, name, name if code.has_unknown_names else ""
        elif isinstance(node, ast.Attribute) and is_dict_method(code, node):
            yield node, f".{node.attr}()", f".{node.attr}"  # `from six import iteritems` gives no method
        elif isinstance(node, ast.Attribute) and code.dotted(node) in GONE_MEMBERS:
            yield node, code.dotted(node), ""
        elif code.builtin(node) == "print" and not has_future(code.text, "print_function"):
            if isinstance(getattr(code.parent(node), "op", None), ast.RShift):
                yield node, "print >>", ""
        elif need := _needs_a_list(code, node):
            yield node, need, ""


def _needs_a_list(code: Code, node: ast.AST) -> str:
    """Such as `len(zip(a, b))` or `table.keys()[0]`."""
    if not (call := code.call_of(node)):
        return ""
    name, parent = code.builtin(node), code.parent(call)
    is_indexed = isinstance(parent, ast.Subscript) and parent.value is call
    if name in ("zip", "map", "filter") and (is_indexed or code.taken_by(call) == "len"):
        return f"{name}() as a list"
    is_added = isinstance(getattr(parent, "op", None), ast.Add) and isinstance(parent, ast.BinOp)
    return (
        f"{name}() as a list"
        if name in ("range", "map", "zip")
        and is_added
        and any(isinstance(each, ast.List) for each in ast.iter_child_nodes(parent))
        else ""
    )


def _newer_syntax(code: Code) -> Iterator[tuple[ast.AST, str, str]]:
    scopes = code.scopes
    found: list[ast.AST] = scopes.of_type(*_NEWER_NODES)
    found += [node for node in scopes.of_type(ast.BinOp) if isinstance(node.op, ast.MatMult)]
    found += [node for node in scopes.of_type(ast.arg) if node.annotation]
    found += [node for each in scopes.of_type(ast.arguments) for node in each.kwonlyargs + each.posonlyargs]
    found += [node.returns for node in scopes.of_type(ast.FunctionDef) if node.returns]
    found += [node for node in scopes.of_type(ast.Raise) if node.cause]
    found += [node for each in scopes.of_type(ast.ClassDef) for node in each.keywords]
    found += [node for node in scopes.of_type(ast.Dict) if None in node.keys]
    found += [node for node in scopes.of_type(ast.Starred) if not isinstance(code.parent(node), ast.Call)]
    yield from ((node, _quoted(ast.unparse(node)), "") for node in found)


def _only_3(code: Code) -> Iterator[tuple[ast.AST, str, str]]:
    scopes = code.scopes
    yield from _newer_syntax(code)
    has_print = has_future(code.text, "print_function")
    for call in scopes.of_type(ast.Call):
        name, keywords = code.builtin(call.func), {keyword.arg for keyword in call.keywords}
        is_unpacked = any(isinstance(each, ast.Starred) for each in call.args)
        if (
            (name == "super" and not call.args)
            or (name == "print" and ("flush" in keywords or ((keywords or is_unpacked) and not has_print)))
            or (name == "open" and keywords & {"encoding", "newline", "errors"})
            or ("exist_ok" in keywords and code.dotted(call.func) == "os.makedirs")
        ) and not _is_guarded(code, call):
            yield call, _quoted(ast.unparse(call)), ""
    for alias, dotted in scopes.imported_names().items():
        if f"{dotted}.".startswith(tuple(f"{module}." for module in MODULES_OF_PYTHON_3)):
            yield alias, f"import {dotted}", ""


def _doubts(code: Code) -> Iterator[ast.expr | ast.stmt]:
    for node in doubtful_divisions(code):
        if code.taken_by(node) != "int" and not ast.unparse(node).endswith(" 0"):
            yield node
    for call in code.scopes.of_type(ast.Call):
        if code.builtin(call.func) == "round" and len(call.args) == 1:
            yield call
