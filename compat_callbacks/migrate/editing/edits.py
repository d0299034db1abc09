"""Changes to a script, as data. Nodes are named by their place in the text."""

from dataclasses import dataclass

from ..source.scopes import Position

Span = tuple[Position, Position]


@dataclass(frozen=True)
class Replace:
    """Put code in place of an expression."""

    span: Span
    code: str


@dataclass(frozen=True)
class Wrap:
    """Put code around an expression, which other edits may still change."""

    span: Span
    before: str
    after: str


@dataclass(frozen=True)
class Rename:
    """Change the last name of `a.b`."""

    span: Span
    name: str


@dataclass(frozen=True)
class ChangeArgument:
    """Give an argument of a call another keyword or value, or with neither, remove it."""

    span: Span
    index: int
    keyword: str | None = None
    code: str | None = None


@dataclass(frozen=True)
class AddArgument:
    span: Span
    keyword: str | None  # without one, it becomes the first argument
    code: str


@dataclass(frozen=True)
class ReplaceStatement:
    """Put statements, or nothing, in place of a simple statement."""

    span: Span
    code: str


@dataclass(frozen=True)
class ChangeImport:
    span: Span
    module: str | None  # of a `from` import
    dropped: tuple[int, ...]
    added: tuple[str, ...]  # whole import statements


@dataclass(frozen=True)
class Insert:
    """Put lines before or after a statement."""

    span: Span
    code: str
    before: bool = False


@dataclass(frozen=True)
class Annotate:
    """Add to the comment at the end of a statement's line."""

    span: Span
    comment: str


Edit = (
    Replace
    | Wrap
    | Rename
    | ChangeArgument
    | AddArgument
    | ReplaceStatement
    | ChangeImport
    | Insert
    | Annotate
)
