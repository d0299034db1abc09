"""What a file shows of the releases before TensorFlow 1.5, and what it shows against them."""

import ast
import re
from collections.abc import Iterator, Mapping

from ..old_apis import behaviours, early
from ..old_apis.behaviours import Behaviour, Span
from ..old_apis.recorded import TENSORFLOW, TENSORFLOW_0_12, below
from ..sources.early_calls import has_ambiguous_order, has_early_order, has_float_default, has_later_order
from ..sources.references import Reference
from ..sources.scopes import Scopes

# A file that has something which 0.12 lacked provides this word, and so cancels the signs of 0.12.
_PORTED = "TensorFlow 1.0"
_ABSEIL = Behaviour(tensorflow=Span("1.5"))
_REFUSALS = re.compile(r"\b(Exception|TypeError|ValueError)")
_LONGEST_TRIAL = 8  # statements; a longer `try` is about something else
_PROBING = re.compile(r"\b(dir|getattr)\(")

Found = tuple[ast.expr, str, Behaviour, tuple[str, ...]]  # where, in which words, who had it, and unless what


class EarlySigns:
    def __init__(self, scopes: Scopes, references: Mapping[ast.AST, Reference]) -> None:
        self._scopes, self._references = scopes, references
        paths = ((found.node, below(found.dotted, "tensorflow")) for found in references.values())
        self._paths = {node: path for node, path in paths if path and not self._is_tried(node)}

    def found(self) -> Iterator[Found]:
        for node, path in self._paths.items():
            call = self._call_of(node)
            if known := early.known_part(path):
                had_by = early.had_by(known)
                yield node, f"tf.{known}", had_by, (_PORTED,) * (had_by is behaviours.BEFORE_1_0)
            elif call and (has_early_order(path, call) or has_ambiguous_order(path, call)):
                shown = f"{path}({ast.unparse([*call.args, *call.keywords][0])}, ...)"
                yield node, shown, behaviours.BEFORE_1_0, (_PORTED,)
                if has_ambiguous_order(path, call):
                    yield node, shown, Behaviour(tensorflow=Span("2.0")), ()
            elif early.member_of(early.CELL_MODULES, path) in early.INPUT_SIZE_PLACES and call:
                if any(keyword.arg == "input_size" for keyword in call.keywords):
                    yield node, "input_size=", behaviours.CELLS_WITH_INPUT_SIZE, ()
            elif flag := early.member_of(early.FLAG_MODULES, path):
                if flag.startswith("DEFINE_") and flag not in early.FLAG_NAMES:
                    yield node, flag, _ABSEIL, ()
                elif flag == "DEFINE_integer" and call and has_float_default(call, self._references.get):
                    yield node, f"{flag}(..., {ast.unparse(call.args[1])})", behaviours.ARGPARSE_FLAGS, ()
        for attribute in self._scopes.of_type(ast.Attribute):
            if attribute.attr == "_parse_flags" and not self._is_tried(attribute):
                yield attribute, attribute.attr, behaviours.ARGPARSE_FLAGS, (attribute.attr,)

    def provided(self) -> Iterator[str]:
        for node, path in self._paths.items():
            call = self._call_of(node)
            if (path == "concat" and call and has_later_order(call)) or _came_after_0_12(path):
                yield _PORTED

    def _call_of(self, node: ast.AST) -> ast.Call | None:
        parent = self._scopes.parents[node]
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def _is_tried(self, node: ast.AST) -> bool:
        """Scripts of 2017 often took whichever name was there, by a `try` or by `dir(tf)`."""
        for outer in self._scopes.ancestors(node):
            if isinstance(outer, ast.Try) and len(outer.body) <= _LONGEST_TRIAL:
                caught = (ast.unparse(each.type) if each.type else "Exception" for each in outer.handlers)
                if any(map(_REFUSALS.search, caught)):
                    return True
            if isinstance(outer, ast.If | ast.IfExp) and _PROBING.search(ast.unparse(outer.test)):
                return True
        return False


def _came_after_0_12(path: str) -> bool:
    first, second, *_ = (*path.split("."), "")
    if first == "contrib":
        return (
            early.member_of(("contrib.rnn",), path) in early.INPUT_SIZE_PLACES or second == "legacy_seq2seq"
        )
    name = f"{first}.{second}" if first in ("nn", "train") and second else first
    return name not in TENSORFLOW_0_12 and (name in ("keras", "compat") or f"compat.v1.{name}" in TENSORFLOW)
