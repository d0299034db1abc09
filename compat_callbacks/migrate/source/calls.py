import ast
from dataclasses import dataclass

from ...old_apis.recorded import Signature
from ...sources.references import Reference
from ...sources.scopes import start


@dataclass(frozen=True, eq=False)
class Argument:
    index: int  # among all of the call's arguments, in the order written
    name: str | None  # None for `*args`, `**kwargs`, and a position that the signature lacks
    value: ast.expr
    is_positional: bool


@dataclass(frozen=True, eq=False)
class Call:
    """A call, with its arguments matched to the parameters that the callee had when it was written."""

    node: ast.Call
    signature: Signature
    reference: Reference | None = None

    @property
    def name(self) -> str:
        """The callee's one name, or the name of the method."""
        return self.reference.name if self.reference else getattr(self.node.func, "attr", "")

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_standalone(self) -> bool:
        return self.reference is not None and self.reference.is_standalone

    @property
    def is_kept(self) -> bool:
        return self.reference is not None and self.reference.is_kept

    @property
    def receiver(self) -> ast.expr:
        assert isinstance(self.node.func, ast.Attribute)
        return self.node.func.value

    @property
    def is_opaque(self) -> bool:
        """Whether `*args` or `**kwargs` hide some of the arguments."""
        starred = any(isinstance(value, ast.Starred) for value in self.node.args)
        return starred or any(keyword.arg is None for keyword in self.node.keywords)

    @property
    def arguments(self) -> list[Argument]:
        names, arguments = iter(self.signature.positional), []
        written: list[ast.expr | ast.keyword] = [*self.node.args, *self.node.keywords]
        for index, item in enumerate(sorted(written, key=start)):
            if isinstance(item, ast.keyword):
                arguments.append(Argument(index, item.arg, item.value, is_positional=False))
                continue
            if isinstance(item, ast.Starred):
                names = iter(())
            arguments.append(Argument(index, next(names, None), item, is_positional=True))
        return arguments

    def get(self, *names: str) -> Argument | None:
        """The argument for a parameter, under any of the names that it has had."""
        return next((argument for argument in self.arguments if argument.name in names), None)

    def value(self, *names: str) -> ast.expr | None:
        argument = self.get(*names)
        return argument.value if argument else None
