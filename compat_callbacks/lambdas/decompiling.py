"""Follows a function's instructions with pieces of syntax in place of values, which gives its formula."""

import ast
import bisect
import keyword
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np

from . import vocabulary
from .errors import MissingValuesError, UnreadableError
from .instructions import Instruction, instructions_of
from .unmarshalling import Code

# Each branch is followed to the function's end, so a few of them multiply the work.
_MOST_STEPS = 20_000
_MOST_VALUES = 100_000
# Python 2 looked them up.
_SINGLETONS = {"True": True, "False": False, "None": None, "Ellipsis": ...}


def _known(dotted: str) -> ast.expr:
    """A name of the vocabulary, or the start of one. No variable is called the same."""
    return ast.Name(vocabulary.usual_spelling(dotted))


def literal(value: Any) -> ast.expr:
    """The syntax of plain data."""
    budget = iter(range(_MOST_VALUES))

    def spelt(value: Any) -> ast.expr:
        if next(budget, None) is None:
            raise UnreadableError(f"holds more than {_MOST_VALUES:,} constants")
        if isinstance(value, dict) and value.get("type") == "ndarray":
            return _call("np.array", spelt(value.get("value")))
        if isinstance(value, np.ndarray):
            return _call("np.array", spelt(value.tolist()), ast.Constant(value.dtype.name))
        if isinstance(value, np.generic):
            return spelt(value.item())
        if isinstance(value, list | tuple):
            return (ast.List if isinstance(value, list) else ast.Tuple)([*map(spelt, value)], ast.Load())
        if isinstance(value, slice):
            bounds = (value.start, value.stop, value.step)
            return ast.Slice(*(None if bound is None else spelt(bound) for bound in bounds))
        if isinstance(value, bytes):  # Python 2's `str`
            return ast.Constant(value.decode("latin-1"))
        if isinstance(value, float) and not math.isfinite(value):
            return _call("float", ast.Constant(str(value)))
        if isinstance(value, int | float) and str(value).startswith("-"):
            # As a constant it would lose its brackets in `(-2) ** x`.
            return ast.UnaryOp(ast.USub(), ast.Constant(-value))
        if value is None or value is ... or isinstance(value, int | float | str):
            return ast.Constant(value)
        raise UnreadableError("uses an inner function, or another value that is not plain data")

    return spelt(value)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_known(name), list(arguments), [])


def _identifier(name: object) -> str:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise UnreadableError("is damaged")
    return name


@dataclass
class _State:
    stack: list[Any] = field(default_factory=list)
    variables: dict[str, ast.expr] = field(default_factory=dict)
    keywords: Sequence[str] = ()

    def take(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]


def formula_of(
    code: Code, defaults: Sequence[Any], closure: Sequence[Any], known: Mapping[str, Any], tf: str = "tf"
) -> str:
    """`known` gives the values of the old script's globals, as far as anyone has them.

    `tf` is the vocabulary's name for what the script imported as `tensorflow`.
    """
    if not code.has_plain_arguments:
        raise UnreadableError("takes `*args`, `**kwargs` or keyword-only arguments")
    try:
        return _Decompiler(code, closure, known, tf).formula(defaults)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError("is damaged") from error


class _Decompiler:
    def __init__(self, code: Code, closure: Sequence[Any], known: Mapping[str, Any], tf: str) -> None:
        self._code, self._tf = code, tf
        self._instructions = instructions_of(code)
        self._closure = dict(zip(code.free_variables, closure, strict=False))
        self._known = known
        self._missing: set[str] = set()
        self._taken = set(vocabulary.ROOTS)
        self._steps = 0

    def formula(self, defaults: Sequence[Any]) -> str:
        names = self._code.variables[: self._code.argument_count]
        # Keras passes the first by position and the others by name, so only the first may be renamed.
        arguments = [self._new_name(names[0]), *map(_identifier, names[1:])]
        if self._taken & set(arguments[1:]):
            raise UnreadableError("has an argument with the name of a module or a built-in function")
        self._taken.update(arguments)
        variables: dict[str, ast.expr] = {
            old: ast.Name(new) for old, new in zip(names, arguments, strict=True)
        }
        body = self._statements(0, _State(variables=variables))
        if self._missing:
            raise MissingValuesError(self._missing)
        signature = ast.arguments(
            [], [ast.arg(name) for name in arguments], None, [], [], None, [*map(literal, defaults)]
        )
        if isinstance(body[0], ast.Return) and body[0].value:
            return ast.unparse(ast.Lambda(signature, body[0].value))
        function: Any = ast.parse(
            f"def {_identifier(self._code.name.strip('<>').replace('lambda', 'f'))}(): 0"
        )
        function.body[0].args, function.body[0].body = signature, body
        return ast.unparse(ast.fix_missing_locations(function))

    def _new_name(self, wanted: str) -> str:
        """Each variable is set once, so that what waits on the stack keeps its meaning."""
        name, number = _identifier(wanted), 1
        while name in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def _place_of(self, offset: int) -> int:
        return bisect.bisect_left(self._instructions, offset, key=lambda instruction: instruction.offset)

    def _statements(self, place: int, state: _State) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        while True:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise UnreadableError("is too long")
            instruction = self._instructions[place]
            place += 1
            if instruction.action == "return":
                return [*body, ast.Return(state.stack.pop())]
            if instruction.action == "jump":
                place = self._place_of(instruction.argument)
            elif instruction.action == "branch":
                jumps_if, target = instruction.argument
                test = state.stack.pop()
                following, jumped = (
                    self._statements(start, _State(list(state.stack), dict(state.variables)))
                    for start in (place, self._place_of(target))
                )
                return [*body, ast.If(test, *((jumped, following) if jumps_if else (following, jumped)))]
            else:
                self._follow(instruction, state, body)

    def _assigned(self, name: str, value: ast.expr, body: list[ast.stmt]) -> ast.expr:
        if isinstance(value, ast.Name):
            return value
        variable = ast.Name(self._new_name(name))
        body.append(ast.Assign([variable], value))
        return variable

    def _follow(self, instruction: Instruction, state: _State, body: list[ast.stmt]) -> None:
        stack, argument = state.stack, instruction.argument
        match instruction.action:
            case "pass":
                pass
            case "store":
                state.variables[argument] = self._assigned(argument, stack.pop(), body)
            case "unpack":
                whole = self._assigned("parts", stack.pop(), body)
                stack += [ast.Subscript(whole, ast.Constant(index)) for index in reversed(range(argument))]
            case "swap":
                stack[-1], stack[-argument] = stack[-argument], stack[-1]
            case "discard":
                if not isinstance(stack.pop(), ast.Name):
                    raise UnreadableError("calls something for its effect")
            case "keywords":
                state.keywords = [name.value for name in stack.pop().elts]
            case "extend":
                more = stack.pop()
                stack[-1] = ast.List([*stack[-1].elts, *more.elts])
            case _:
                stack.append(self._value(instruction.action, argument, state))

    def _value(self, action: str, argument: Any, state: _State) -> ast.expr:
        match action:
            case "constant":
                return literal(argument)
            case "load":
                return state.variables[argument]
            case "free":
                return literal(self._closure[argument])
            case "global":
                return self._global(argument)
            case "import_name":
                _, imported = state.take(2)
                return self._module(
                    argument if isinstance(imported, ast.Tuple) else argument.partition(".")[0]
                )
            case "import_from":
                return _attribute(state.stack[-1], argument)
            case "attribute":
                return _attribute(state.stack.pop(), argument)
            case "unary":
                return ast.UnaryOp(argument(), state.stack.pop())
            case "binary":
                return _binary(argument, *state.take(2))
            case "compare":
                left, right = state.take(2)
                return ast.Compare(left, [argument()], [right])
            case "index":
                return ast.Subscript(*state.take(2))
            case "slice":
                bounds = state.take(argument)
                return ast.Slice(*(None if getattr(bound, "value", 0) is None else bound for bound in bounds))
            case "tuple" | "list":
                return (ast.Tuple if action == "tuple" else ast.List)(state.take(argument))
            case "call_with_pairs":
                pairs = state.take(2 * argument[1])
                state.keywords = [name.value for name in pairs[::2]]
                state.stack += pairs[1::2]
                return self._value("call", sum(argument), state)
        function, *values = state.take(argument + 1)
        names, state.keywords = state.keywords, ()
        positional = len(values) - len(names)
        named = zip(map(_identifier, names), values[positional:], strict=True)
        return ast.Call(function, values[:positional], [ast.keyword(*pair) for pair in named])

    def _global(self, name: str) -> ast.expr:
        if name in _SINGLETONS:
            return literal(_SINGLETONS[name])
        value = self._known.get(name)
        if isinstance(value, ModuleType):
            return self._module(value.__name__ if vocabulary.is_module(value.__name__) else name)
        if name in self._known:
            if callable(value):
                raise UnreadableError(f"calls `{name}` of the old script")
            return literal(value)
        if vocabulary.is_module(name):
            return self._module(name)
        if name not in vocabulary.NAMES:
            self._missing.add(_identifier(name))
        return _known(name)

    def _module(self, name: str) -> ast.expr:
        if not vocabulary.is_module(name):
            raise UnreadableError(f"uses the module {name!r}")
        return _known(self._tf if name in ("tf", "tensorflow") else name)


def _attribute(owner: ast.expr, name: str) -> ast.expr:
    if isinstance(owner, ast.Name) and owner.id.partition(".")[0] in vocabulary.ROOTS:
        return _known(f"{owner.id}.{_identifier(name)}")
    return ast.Attribute(owner, _identifier(name))


def _binary(operator: Any, left: ast.expr, right: ast.expr) -> ast.expr:
    if operator != "classic":
        return ast.BinOp(left, operator(), right)
    if any(isinstance(getattr(side, "value", None), float) for side in (left, right)):
        return ast.BinOp(left, ast.Div(), right)
    return _call("old_div", left, right)
