"""Calls whose arguments show by themselves which of the early TensorFlows they were written for."""

import ast
import re
from collections.abc import Callable

from ..old_apis import early
from .references import Reference

_INFINITY = re.compile(r"numpy\.[iI]nf\w*|math\.inf")


def has_early_order(path: str, call: ast.Call) -> bool:
    """Whether a call shows by itself that it was written for 0.12."""
    if path not in early.CALLS:
        return False
    known = early.CALLS[path]
    if any(keyword.arg in known.renamed for keyword in call.keywords) and "weighted" not in path:
        return True
    if known.starts_with_axis and len(call.args) > 1:
        is_number = isinstance(getattr(call.args[0], "operand", call.args[0]), ast.Constant)
        return is_number or (path == "concat" and _is_list(call.args[1]))
    return False


def has_ambiguous_order(path: str, call: ast.Call) -> bool:
    """Whether it is a loss that took the logits first in 0.12, and takes the labels first since 2.0."""
    return path in early.BY_KEYWORD_ONLY and bool(call.args)


def has_float_default(call: ast.Call, reference_of: Callable[[ast.AST], Reference | None]) -> bool:
    default = call.args[1] if len(call.args) > 1 else None
    named = default and reference_of(default)
    return isinstance(getattr(default, "value", None), float) or bool(
        named and _INFINITY.fullmatch(named.dotted)
    )


def has_later_order(call: ast.Call) -> bool:
    return any(map(_is_list, call.args[:1])) or any(keyword.arg == "axis" for keyword in call.keywords)


def _is_list(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple | ast.ListComp)
