"""Turns lines into the text of a file."""

import ast
import re
from collections.abc import Iterator

import black

from ....old_apis.renames import KEPT, KEPT_MODULES
from ..planning.imports import IMPORTS
from ..planning.plan import BREAK_IN_STRING, COMMENT_END, COMMENT_START, Line, has_code, walk
from ..reading.modules import Module

_WIDTH = 110
_IMPORTS = {
    "absl.app": "import absl.app",
    "absl.flags": "import absl.flags",
    "absl.logging": "import absl.logging",
    "keras": "import keras",
    "tf": "import tensorflow as tf",
    **{f"kept{module.removeprefix(KEPT)}": f"import {module}" for module in KEPT_MODULES.values()},
    "kept": f"from {KEPT.rpartition('.')[0]} import kept",
}


def text_of(module: Module, body: list[Line], mark: str, environment: dict[str, str]) -> str:
    code = "\n".join(line.code for line in walk(body) if not _comes_before_imports(line))
    imports = [
        text + f"  {mark}" * (name == "tf")
        for name, text in _IMPORTS.items()
        if re.search(rf"(?<![\w.]){name}\.", code)
    ]
    if "np.squeeze(" in code and "np" not in {
        *module.starred,
        *(each.name for each in module.scopes.imports),
    }:
        imports.insert(0, "import numpy as np")
    literal = module.script.literal
    settings = [f"os.environ[{literal(name)}] = {literal(value)}" for name, value in environment.items()]
    imports[:0] = ["import os", *settings] if settings else []
    places = [line for line in walk(body) if IMPORTS in line.code]
    if imports and not any(line in body for line in places):
        leading = (index for index, line in enumerate(body) if not _comes_before_imports(line))
        body.insert(next(leading, 0), Line(IMPORTS))
    first = next((line for line in body if IMPORTS in line.code), None)
    for line in (line for line in walk(body) if IMPORTS in line.code):
        line.code = line.code.replace(IMPORTS, "\n".join(imports) if line is first else "").strip("\n")
    lines = list(_block(body, "", module.layout.indentation))
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines).strip("\n") + "\n").replace(BREAK_IN_STRING, "\n")


def _comes_before_imports(line: Line) -> bool:
    is_docstring = isinstance(line.node, ast.Expr) and isinstance(line.node.value, ast.Constant)
    return is_docstring or isinstance(line.node, ast.Import | ast.ImportFrom)


def _block(block: list[Line], margin: str, indentation: str) -> Iterator[str]:
    """Where a statement has gone, the empty lines around it count once."""
    gap, own_gap, is_first = 0, 0, True
    for line in block:
        own_gap = 0
        for text in _statement(line, margin, indentation):
            if not text:
                own_gap += 1
                gap = max(gap, own_gap)
                continue
            yield from [""] * (0 if is_first else gap)
            yield text
            gap, own_gap, is_first = 0, 0, False
        gap = max(gap, line.gap_below)


def _statement(line: Line, margin: str, indentation: str) -> Iterator[str]:
    for clause in line.clauses():
        yield from (margin * bool(text) + text for text in clause.above)
        if not clause.code:
            yield from [margin + clause.note.strip()] * bool(clause.note)
            continue
        body = clause.body
        if (
            body is not None
            and clause.is_inline
            and len(body) == 1
            and body[0].code
            and "\n" not in body[0].code
        ):
            yield _indented(f"{clause.code} {body[0].code}{body[0].note}", margin)
            continue
        if (
            body is not None
            and not has_code(body)
            and clause is not line
            and clause.code == "else:"
            and not any(each.above for each in body)
        ):
            continue
        yield _indented(_wrapped(clause, margin) + clause.note, margin)
        if body is not None:
            yield from _block(
                [*body, *[Line("pass")] * (not has_code(body))],
                margin + (clause.indentation or indentation),
                indentation,
            )


def _indented(code: str, margin: str) -> str:
    return "\n".join(margin * bool(text) + text for text in code.split("\n"))


def _wrapped(line: Line, margin: str) -> str:
    """A statement that has changed is laid out anew, if it is long or its old layout no longer fits."""
    width = _WIDTH - len(margin.expandtabs(4))
    code = re.sub(f"{COMMENT_START}(.*?){COMMENT_END}(,?)", r"\2  \1\n", line.code)
    mode = black.Mode(line_length=width, string_normalization=False, magic_trailing_comma=False)
    if code.startswith("def ") and line.is_changed and len(code) > width and BREAK_IN_STRING not in code:
        return black.format_str(f"{code}\n    pass", mode=mode).removesuffix("\n    pass\n")
    is_simple = line.body is None and BREAK_IN_STRING not in code
    if not (is_simple and line.is_changed and ("\n" in code or len(code) > width)):
        return code
    return black.format_str(code, mode=mode).rstrip("\n")
