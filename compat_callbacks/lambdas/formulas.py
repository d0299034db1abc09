"""Checks and interprets a formula. Python never compiles or runs its text."""

import ast
import builtins
import functools
import importlib
import inspect
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import vocabulary
from .errors import UnreadableError

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.UAdd: lambda value: value,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}
_SYNTAX = (
    *(ast.Assign, ast.If, ast.Return, ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.keyword),
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.Slice, ast.Tuple, ast.List, ast.IfExp),
    *(ast.Load, ast.Store, *_OPERATORS),
)
_MODULES = {"tf": "tensorflow.compat.v1", "tf2": "tensorflow.compat.v2", "np": "numpy", "math": "math"}
# Python's own numbers and lists grow without bound, so a few operations on them could fill the memory.
_LARGEST_POWER, _LARGEST_NUMBER, _LONGEST_LIST = 64, 2**64, 100_000


def _dotted(node: ast.AST) -> str | None:
    """The vocabulary's kind of name that `node` is, if it is one."""
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) and node.id in vocabulary.ROOTS else None


class Formula:
    """A `lambda` or a `def` of assignments, `if` and `return`, that names only the vocabulary."""

    def __init__(self, text: str) -> None:
        try:
            (statement,) = ast.parse(text).body
            function = statement.value if isinstance(statement, ast.Expr) else statement
            if not isinstance(function, ast.Lambda | ast.FunctionDef):
                raise UnreadableError("is not a function")
            body = function.body
            self._body: list[ast.stmt] = body if isinstance(body, list) else [ast.Return(body)]
            names = [argument.arg for argument in function.args.args]
            stored = (node for part in self._body for node in ast.walk(part) if isinstance(node, ast.Assign))
            self._variables = {*names, *(ast.unparse(node.targets[0]) for node in stored)}
            for part in (*self._body, *function.args.defaults):
                self._check(part)
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise UnreadableError("is not valid Python, or is nested too deeply") from error
        defaults = [_Run({}, None).value(default) for default in function.args.defaults]
        padded = [inspect.Parameter.empty] * (len(names) - len(defaults)) + defaults
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.signature = inspect.Signature(
            [
                inspect.Parameter(name, kind, default=default)
                for name, default in zip(names, padded, strict=True)
            ]
        )

    def _check(self, node: ast.AST) -> None:
        if dotted := _dotted(node):
            if not vocabulary.is_known(dotted):
                raise UnreadableError(f"uses `{dotted}`, which is not among the known functions")
            return
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=[], keywords=[]) if (
                name in vocabulary.METHODS
            ):
                self._check(owner)
                return
            case ast.Call(func=function) if not _dotted(function):
                is_allowed = False
            case ast.Attribute(attr=name):
                is_allowed = name in vocabulary.ATTRIBUTES
            case ast.Name(id=name):
                is_allowed = name in self._variables
            case ast.Assign(targets=targets):
                is_allowed = len(targets) == 1 and isinstance(targets[0], ast.Name)
            case ast.Compare(ops=operators):
                is_allowed = len(operators) == 1
            case ast.keyword(arg=name):
                is_allowed = name is not None
            case _:
                is_allowed = isinstance(node, _SYNTAX)
        if not is_allowed:
            raise UnreadableError(f"uses `{ast.unparse(node)[:60] or type(node).__name__}`")
        for child in ast.iter_child_nodes(node):
            self._check(child)

    def evaluate(self, backend: Any, *args: Any, **kwargs: Any) -> Any:
        """`backend` stands for `K`."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return _Run(bound.arguments, backend).result(self._body)

    def as_function(self, backend: Any) -> Callable[..., Any]:
        """For an old `Lambda`, which reads the signature for `mask` and `training`."""

        def recovered(*args: Any, **kwargs: Any) -> Any:
            return self.evaluate(backend, *args, **kwargs)

        vars(recovered)["__signature__"] = self.signature
        return recovered


def _old_div(left: Any, right: Any) -> Any:
    if isinstance(left, int | np.integer) and isinstance(right, int | np.integer):
        return left // right
    is_whole = any(
        getattr(getattr(side, "dtype", None), "is_integer", False) is True for side in (left, right)
    )
    return left // right if is_whole else left / right


def _apply(operation: ast.AST, *operands: Any) -> Any:
    sizes = [abs(each) if isinstance(each, int) else 1 for each in operands]
    is_list = any(isinstance(each, list | tuple) for each in operands)
    if isinstance(operation, ast.operator) and (
        any(isinstance(each, str | bytes) for each in operands)
        or max(sizes) > _LARGEST_NUMBER
        or (isinstance(operation, ast.Pow) and isinstance(operands[0], int) and sizes[1] > _LARGEST_POWER)
        or (
            is_list
            and max(sizes) * sum(len(e) for e in operands if isinstance(e, list | tuple)) > _LONGEST_LIST
        )
    ):
        raise UnreadableError("computes with text, or with numbers or lists that are too large")
    return _OPERATORS[type(operation)](*operands)


class _Run:
    def __init__(self, variables: Mapping[str, Any], backend: Any) -> None:
        self._variables = dict(variables)
        self._backend = backend

    def result(self, body: list[ast.stmt]) -> Any:
        for place, statement in enumerate(body):
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    self._variables[name] = self.value(value)
                case ast.If(test=test, body=then, orelse=otherwise):
                    return self.result([*(then if self.value(test) else otherwise), *body[place + 1 :]])
                case ast.Return(value=returned):
                    return self.value(returned)
        return None

    def value(self, node: ast.AST | None) -> Any:
        if node and (dotted := _dotted(node)):
            return self._named(dotted)
        match node:
            case ast.Constant(value=constant):
                return constant
            case ast.Name(id=name):
                return self._variables[name]
            case ast.Attribute(value=owner, attr=name):
                return _attribute(self.value(owner), name)
            case ast.Call(func=function, args=args, keywords=keywords):
                named = {str(each.arg): self.value(each.value) for each in keywords}
                return self.value(function)(*map(self.value, args), **named)
            case ast.BinOp(left=left, op=op, right=right):
                return _apply(op, self.value(left), self.value(right))
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return _apply(comparison, self.value(left), self.value(right))
            case ast.UnaryOp(op=sign, operand=operand):
                return _apply(sign, self.value(operand))
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                return self.value(then if self.value(test) else otherwise)
            case ast.Subscript(value=whole, slice=index):
                return self.value(whole)[self.value(index)]
            case ast.Slice(lower=lower, upper=upper, step=step):
                return slice(*map(self.value, (lower, upper, step)))
            case ast.Tuple(elts=items):
                return tuple(map(self.value, items))
            case ast.List(elts=items):
                return list(map(self.value, items))
        return None

    def _named(self, dotted: str) -> Any:
        root, *path = dotted.split(".")
        if not path:
            return _old_div if root == "old_div" else getattr(builtins, root)
        module = self._backend if root == "K" else importlib.import_module(_MODULES[root])
        return functools.reduce(getattr, path, module)


def _attribute(owner: Any, name: str) -> Any:
    if name == "_keras_shape":
        return tuple(owner.shape.as_list())
    # A shape's sizes were objects in TensorFlow 1.
    return owner if name == "value" and (owner is None or isinstance(owner, int)) else getattr(owner, name)
