"""An old call, its arguments by their parameters, and what takes its place."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from ....old_apis.recorded import Signature

MADE = "\x00made\x00"
NOT_LITERAL = object()


class UntranslatableError(Exception):
    """Its text gives the reason and the smallest edit, as one sentence."""


@dataclass(frozen=True)
class Argument:
    text: str  # opaque: it may be a token that is replaced later
    operand: str  # the same, safe beside an operator or before a dot
    node: ast.expr  # the old expression
    dotted: str | None  # its old dotted name, if it is one
    # What a run showed of the value, if it did.
    is_tensor: bool = False
    dtype: str | None = None  # as in "float64"
    rank: int | None = None
    has_gradient: bool = True  # false if no gradient is ever taken through it, as for fed labels

    @property
    def literal(self) -> object:
        return self.node.value if isinstance(self.node, ast.Constant) else NOT_LITERAL


@dataclass(frozen=True)
class Call:
    dotted: str  # never with "compat.v1"
    positional: tuple[Argument, ...]
    # With the defaults of an `arg_scope`. Those of the layer's normalizer are named "normalizer_fn.NAME".
    keywords: dict[str, Argument]


@dataclass(frozen=True)
class Today:
    text: str | None  # None: leave the arguments as they are, and call `name`
    name: str | None = None
    made: str | None = None  # makes a lasting object once; `text` has MADE where that object is used
    noun: str = ""  # a variable name for that object
    is_lazy: bool = False  # its weights exist only after its first call


def shown(dotted: str) -> str:
    return f"`{dotted.replace('tensorflow', 'tf', 1)}`"


def call_text(callee: str, /, *positional: str, **keywords: str | None) -> str:
    """A call, without the keywords that are None."""
    named = (f"{name}={text}" for name, text in keywords.items() if text is not None)
    return f"{callee}({', '.join([*positional, *named])})"


class Bound:
    """A call's arguments by their old parameters. Each must be taken, so that none is lost in silence."""

    def __init__(self, call: Call, signature: Signature) -> None:
        self.dotted = call.dotted
        if any(isinstance(argument.node, ast.Starred) for argument in call.positional):
            raise self.refusal("is given `*` arguments", "write them out")
        if len(call.positional) > len(signature.positional):
            raise self.refusal("is given more arguments than it is known to take", "pass them by keyword")
        self.left = dict(zip(signature.positional, call.positional, strict=False))
        self._by_position = set(self.left)
        for name, argument in call.keywords.items():
            if name in self._by_position:
                continue  # a default of an `arg_scope`
            if (name or "").partition(".")[0] not in signature:
                raise self.refusal(f"has no known parameter `{name or '**'}`", "write out or remove it")
            self.left[name] = argument
        self._count = len(call.positional) + len(call.keywords)

    def refusal(self, reason: str, edit: str) -> UntranslatableError:
        return UntranslatableError(f"{shown(self.dotted)} {reason}: {edit}.")

    def take(self, *names: str) -> Argument | None:
        """The argument under any of a parameter's names. A literal None counts as not given."""
        given = [self.left.pop(name) for name in names if name in self.left]
        return next((argument for argument in given if argument.literal is not None), None)

    def need(self, *names: str) -> Argument:
        if argument := self.take(*names):
            return argument
        raise self.refusal(f"is not given `{names[0]}`", "pass it")

    def text(self, *names: str) -> str | None:
        argument = self.take(*names)
        return argument.text if argument else None

    def is_none(self, name: str) -> bool:
        return name in self.left and self.left[name].literal is None

    def drop(self, names: str) -> None:
        for name in names.split():
            self.left.pop(name, None)

    def drop_defaults(self, **defaults: object) -> None:
        """For parameters that have no successor, and so may have only this value."""
        for name, default in defaults.items():
            if name in self.left and self.left[name].literal == default:
                del self.left[name]

    def choice(self, name: str, texts: Mapping[object, str | None]) -> str | None:
        """Today's text for an argument that must be one of some literals."""
        if (argument := self.take(name)) is None:
            return None
        if argument.literal not in texts:
            raise self.refusal(
                f"is ported only with a literal `{name}`", f"write one of {', '.join(map(repr, texts))}"
            )
        return texts[argument.literal]

    def finish(self) -> None:
        for name in list(self.left):
            if self.take(name):
                raise self.refusal(f"is not ported with this `{name}`", "remove that argument")

    def respelt(self, callee: str, today: Signature, renamed: Mapping[str, str] | None = None) -> Today:
        """Takes all that today's signature has a place for. The text is None if that changes nothing."""
        count = self._count
        positional, keywords, unchanged = self._placed(today, renamed or {})
        if unchanged == count:
            return Today(None, callee)
        return Today(call_text(callee, *positional, **keywords))

    def written(self, callee: str, today: Signature, renamed: Mapping[str, str] | None = None) -> str:
        positional, keywords, _ = self._placed(today, renamed or {})
        return call_text(callee, *positional, **keywords)

    def _placed(self, today: Signature, renamed: Mapping[str, str]) -> tuple[list[str], dict[str, str], int]:
        positional: list[str] = []
        keywords: dict[str, str] = {}
        unchanged = 0
        for old, argument in list(self.left.items()):
            new = old if old in today else renamed.get(old, old)
            place = len(positional)
            if new not in today or new in keywords or new in today.positional[:place]:
                continue
            del self.left[old]
            if old in self._by_position and not keywords and today.positional[place : place + 1] == (new,):
                positional.append(argument.text)
                unchanged += 1
            else:
                keywords[new] = argument.text
                unchanged += new == old and old not in self._by_position
        return positional, keywords, unchanged
