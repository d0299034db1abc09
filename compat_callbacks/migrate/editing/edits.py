"""Changes to a script, as data."""

import ast
from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    node: ast.AST


@dataclass(frozen=True)
class Replace(Edit):
    """Put code in place of an expression. Edits inside it are lost."""

    code: str


@dataclass(frozen=True)
class Wrap(Edit):
    """Put code around an expression, which other edits may still change."""

    before: str
    after: str


@dataclass(frozen=True)
class Rename(Edit):
    """Change the last name of `a.b`."""

    name: str


@dataclass(frozen=True)
class ChangeArgument(Edit):
    """Give an argument of a call another keyword or value, or with neither, remove it."""

    node: ast.Call
    index: int
    keyword: str | None = None
    code: str | None = None


@dataclass(frozen=True)
class AddArgument(Edit):
    node: ast.Call
    keyword: str | None  # without one, it becomes the first argument
    code: str


@dataclass(frozen=True)
class ReplaceStatement(Edit):
    """Put statements, or nothing, in place of a simple statement."""

    node: ast.stmt
    code: str


@dataclass(frozen=True)
class ChangeImport(Edit):
    node: ast.Import | ast.ImportFrom
    module: str | None  # of a `from` import
    dropped: tuple[int, ...]
    added: tuple[str, ...]  # whole import statements


@dataclass(frozen=True)
class Insert(Edit):
    """Put lines before or after a statement."""

    node: ast.stmt
    code: str
    before: bool = False


@dataclass(frozen=True)
class Annotate(Edit):
    """Add to the comment at the end of a statement's line."""

    node: ast.stmt
    comment: str


@dataclass(frozen=True)
class Explain(Edit):
    """Put a comment above a statement, unless the file has it already or there is no room for it."""

    node: ast.stmt
    comment: str
