"""Carries edits out with LibCST, which keeps all that they do not touch."""

import collections
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from . import edits
from .rewrite_lists import add_argument, without_items

_LEAVES = (cst.Name, cst.SimpleString, cst.Integer, cst.Float)
_REMOVED = cst.Pass()  # holds a line until its comments are safe: LibCST drops an empty one with them


class UnreadableError(Exception):
    """Python reads the text, but it cannot be rewritten faithfully."""


class Rewriter(cst.CSTTransformer):
    """One pass of edits over one text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        # LibCST 1.10 does not take a lone carriage return for the end of the last line.
        self._module = cst.parse_module(text).with_changes(has_trailing_newline=text.endswith(("\n", "\r")))
        if self._module.code != text:
            raise UnreadableError("LibCST would not keep its layout")
        self._spans = _spans(self._module)
        self._by_span: dict[edits.Span, list[cst.CSTNode]] = collections.defaultdict(list)
        for node, span in self._spans.items():
            self._by_span[span].append(node)
        self._lines = {
            small: line
            for line in self._spans
            if isinstance(line, cst.SimpleStatementLine)
            for small in line.body
        }
        self._blocks = {
            span[0]: node for node, span in self._spans.items() if isinstance(node, cst.BaseCompoundStatement)
        }
        self._edits: dict[cst.CSTNode, list[Any]] = collections.defaultdict(list)
        self._definitions: set[cst.CSTNode] = set()
        self._made = 0
        self._made_before: dict[cst.CSTNode, int] = {}
        self._leaves: dict[int, list[cst.CSTNode]] = collections.defaultdict(list)
        self._result = self._module

    def accept(self, changes: Iterable[edits.Edit]) -> bool:
        """Take on all of the edits, or none if one has no node to go to."""
        targets = [(self._target(edit), edit) for edit in changes]
        if any(node is None for node, _ in targets):
            return False
        for node, edit in targets:
            if node is not None and edit not in self._edits[node]:
                self._edits[node].append(edit)
        return True

    def rewrite(self) -> str:
        self._result = self._module.visit(self)
        return self._result.code

    def new_lines(self, lines: Iterable[int]) -> list[int]:
        """Where lines of the old text are in the rewritten one."""
        spans = _spans(self._result)
        moved = {
            line: spans[survivor][0][0]
            for line, leaves in self._leaves.items()
            if (survivor := next((leaf for leaf in leaves if leaf in spans), None))
        }
        nearest = [(line, max((known for known in moved if known <= line), default=0)) for line in lines]
        return [moved.get(known, 0) + line - known for line, known in nearest]

    def _target(self, edit: edits.Edit) -> cst.CSTNode | None:
        if isinstance(edit, edits.Insert) and (block := self._blocks.get(edit.span[0])):
            return block
        kind: type = cst.BaseExpression
        if isinstance(edit, edits.ChangeArgument | edits.AddArgument):
            kind = cst.Call
        elif isinstance(edit, edits.Rename):
            kind = cst.Attribute
        elif not isinstance(edit, edits.Replace | edits.Wrap):
            kind = cst.BaseSmallStatement
        node = next((node for node in self._by_span[edit.span] if isinstance(node, kind)), None)
        if isinstance(node, cst.BaseSmallStatement) and isinstance(edit, edits.Insert | edits.Annotate):
            return self._lines.get(node)
        return node

    def on_visit(self, node: cst.CSTNode) -> bool:
        self._made_before[node] = self._made
        return True

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        changes = self._edits.get(original_node, [])
        self._made += len(changes)
        node = updated_node
        if isinstance(node, _LEAVES) and original_node in self._spans:
            self._leaves[self._spans[original_node][0][0]].append(node)
        if self._made == self._made_before[original_node]:
            return node
        if isinstance(node, cst.BaseExpression):
            return self._expression(node, changes)
        if isinstance(node, cst.BaseSmallStatement):
            return cst.FlattenSentinel(self._small_statements(node, changes))
        if isinstance(node, cst.SimpleStatementLine):
            return cst.FlattenSentinel(self._statement_lines(original_node, node, changes))
        if isinstance(node, cst.BaseCompoundStatement):
            statements = self._with_neighbours(original_node, [node], changes)
            return cst.FlattenSentinel(statements) if changes else statements[0]  # an `elif` is in no list
        if isinstance(node, cst.Module | cst.IndentedBlock):
            return _tidied(node, self._definitions)
        return node

    def _expression(self, node: Any, changes: list[Any]) -> cst.BaseExpression:
        parentheses = {"lpar": node.lpar, "rpar": node.rpar}
        if isinstance(node, cst.Call):
            node = node.with_changes(args=self._arguments(node, changes))
        for edit in changes:
            if isinstance(edit, edits.Rename):
                node = node.with_changes(attr=cst.Name(edit.name))
            elif isinstance(edit, edits.Replace):
                node = self._parse(edit.code)
                node = node if node.lpar else node.with_changes(**parentheses)
            elif isinstance(edit, edits.Wrap):
                node = self._parse(edit.before + "_wrapped_" + edit.after).visit(_Substitute(node))
        return node

    def _arguments(self, call: cst.Call, changes: list[Any]) -> Sequence[cst.Arg]:
        arguments, removed = list(call.args), set()
        for edit in changes:
            if isinstance(edit, edits.ChangeArgument):
                if edit.keyword:
                    arguments[edit.index] = _with_keyword(arguments[edit.index], edit.keyword)
                if edit.code:
                    arguments[edit.index] = arguments[edit.index].with_changes(value=self._parse(edit.code))
                if not edit.keyword and not edit.code:
                    removed.add(edit.index)
        arguments = without_items(arguments, removed)
        for edit in changes:
            if isinstance(edit, edits.AddArgument):
                argument = cst.Arg(self._parse(edit.code))
                arguments = add_argument(
                    arguments, _with_keyword(argument, edit.keyword) if edit.keyword else argument
                )
        return arguments

    def _small_statements(self, node: Any, changes: list[Any]) -> list[cst.BaseSmallStatement]:
        kept, codes = [node], []
        for edit in changes:
            if isinstance(edit, edits.ReplaceStatement):
                kept, codes = [], edit.code.splitlines()
            else:
                codes = list(edit.added)
                if edit.module:
                    node = node.with_changes(module=self._parse(edit.module))
                starred = isinstance(node.names, cst.ImportStar)
                names = without_items([node.names] if starred else node.names, set(edit.dropped))
                kept = [node if starred else node.with_changes(names=names)] if names else []
        return kept + [small for code in codes for small in self._statements(code)[0].body]

    def _statement_lines(self, original: Any, line: Any, changes: list[Any]) -> list[cst.BaseStatement]:
        for edit in changes:
            if isinstance(edit, edits.Annotate):
                line = _annotated(line, edit.comment)
        lines = [line if line.body else line.with_changes(body=[_REMOVED])]
        if len(original.body) == 1 and len(line.body) > 1:
            first, *others = line.body
            lines = [line.with_changes(body=[first]), *(cst.SimpleStatementLine([small]) for small in others)]
        if line.body and len(line.body) < len(original.body):
            last = line.body[-1].with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
            lines = [line.with_changes(body=[*line.body[:-1], last])]
        return self._with_neighbours(original, lines, changes)

    def _with_neighbours(
        self, original: Any, lines: list[Any], changes: list[Any]
    ) -> list[cst.BaseStatement]:
        """Add the inserted lines, and any comment that stood inside a part that was removed."""
        inserts = [edit for edit in changes if isinstance(edit, edits.Insert)]
        lost = [cst.EmptyLine(comment=cst.Comment(text)) for text in _lost_comments(original, lines[0])]
        lines[0] = lines[0].with_changes(leading_lines=[*lines[0].leading_lines, *lost])
        if above := self._inserted([edit for edit in inserts if edit.before]):
            # The gap stays above the new lines, and a comment stays with its statement.
            gap = list(itertools.takewhile(lambda line: not line.comment, lines[0].leading_lines))
            above[0] = above[0].with_changes(leading_lines=gap)
            lines[0] = lines[0].with_changes(leading_lines=lines[0].leading_lines[len(gap) :])
        return above + lines + self._inserted([edit for edit in inserts if not edit.before])

    def _inserted(self, inserts: list[edits.Insert]) -> list[Any]:
        """Imports come first, for the sake of the code that needs them."""
        codes = sorted(
            (edit.code for edit in inserts), key=lambda code: not code.startswith(("import", "from"))
        )
        statements = [statement for code in codes for statement in self._statements(code)]
        self._definitions.update(
            found for found in statements if isinstance(found, cst.FunctionDef | cst.ClassDef)
        )
        return statements

    def _statements(self, code: str) -> list[Any]:
        """Parsed apart from the script, they take its indentation and line ends when it is printed."""
        module = cst.parse_module(code.rstrip("\n") + "\n")
        first, *others = module.body
        return [first.with_changes(leading_lines=[cst.EmptyLine(indent=False)] * len(module.header)), *others]

    def _parse(self, code: str) -> Any:
        # The brackets allow line breaks, which source taken from inside a call may have.
        call = cst.parse_expression(f"_({code})", self._module.config_for_parsing)
        return cst.ensure_type(call, cst.Call).args[0].value


class _Substitute(cst.CSTTransformer):
    def __init__(self, node: cst.BaseExpression) -> None:
        super().__init__()
        self._node = node

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
        return self._node if updated_node.value == "_wrapped_" else updated_node


class _CommentCounter(cst.CSTVisitor):
    def __init__(self) -> None:
        super().__init__()
        self.comments = collections.Counter[str]()

    def visit_Comment(self, node: cst.Comment) -> None:
        self.comments.update("#" + part.rstrip() for part in node.value[1:].split("  #"))


def _lost_comments(original: cst.CSTNode, updated: cst.CSTNode) -> list[str]:
    original.visit(before := _CommentCounter())
    updated.visit(after := _CommentCounter())
    return list((before.comments - after.comments).elements())


def _spans(module: cst.Module) -> dict[cst.CSTNode, edits.Span]:
    ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    return {
        node: ((found.start.line, found.start.column), (found.end.line, found.end.column))
        for node, found in ranges.items()
    }


def _with_keyword(argument: cst.Arg, keyword: str) -> cst.Arg:
    tight = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
    return argument.with_changes(
        keyword=cst.Name(keyword), equal=argument.equal if argument.keyword else tight
    )


def _annotated(line: cst.SimpleStatementLine, comment: str) -> cst.SimpleStatementLine:
    trailing = line.trailing_whitespace
    if trailing.comment:
        trailing = trailing.with_changes(comment=cst.Comment(f"{trailing.comment.value}  {comment}"))
    else:
        trailing = trailing.with_changes(whitespace=cst.SimpleWhitespace("  "), comment=cst.Comment(comment))
    return line.with_changes(trailing_whitespace=trailing)


def _tidied(block: cst.Module | cst.IndentedBlock, definitions: set[cst.CSTNode]) -> cst.CSTNode:
    """Drop removed statements' lines but not their comments, and leave a gap below new `definitions`."""
    body: list[Any] = []
    carried: list[cst.EmptyLine] = []
    for statement in block.body:
        own = list(getattr(statement, "leading_lines", ()))
        if body and body[-1] in definitions:
            carried = [cst.EmptyLine(indent=False)] * 2
            own = list(itertools.dropwhile(lambda line: not line.comment, own))
        while carried and not carried[-1].comment and own and not own[0].comment:
            carried.pop()  # one gap is enough
        if isinstance(statement, cst.SimpleStatementLine) and statement.body[0] is _REMOVED:
            comment = statement.trailing_whitespace.comment
            carried += [*own, *([cst.EmptyLine(comment=comment)] if comment else [])]
        else:
            body.append(statement.with_changes(leading_lines=[*carried, *own]) if carried else statement)
            carried = []
    while carried and not carried[-1].comment:
        carried.pop()
    return block.with_changes(body=body, footer=[*carried, *block.footer])
