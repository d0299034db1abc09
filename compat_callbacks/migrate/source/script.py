"""A parsed script, and the questions that rules ask of it."""

import ast
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ...old_apis.defaults import KERAS_2_3_OPTIMIZERS
from ...old_apis.keras_names import STANDALONE, keras_name
from ...old_apis.recorded import KERAS_2_2, TF_KERAS, TF_KERAS_1_15, Signature
from ...sources.text import parse, split_lines
from .calls import Call
from .references import Reference, find_references
from .scopes import Import, Position, Scopes, end, imported_name, start
from .values import Values

NodeType = TypeVar("NodeType", bound=ast.AST)
Era = Literal["tf1", "keras2", "modern", "unknown"]


@dataclass(frozen=True)
class Age:
    """What a script was written for: TensorFlow 1 or standalone Keras; tf.keras 2; or today's libraries."""

    era: Era = "unknown"
    graph_mode: bool = False
    keras_2_3: bool = False
    standalone: bool = False  # its program is built on standalone Keras
    is_doubtful: bool = False  # it may be older, so old defaults are reported

    @property
    def is_tf1(self) -> bool:
        return self.era == "tf1"

    @property
    def has_old_names(self) -> bool:
        """Whether `tf` is TensorFlow 1. Keras 2.3 ran on both, and eagerly only on the second."""
        return self.is_tf1 and (self.graph_mode or not self.keras_2_3)

    @property
    def before_eager(self) -> bool:
        """Whether its models ran as graphs, as those of TensorFlow 1 did in either mode."""
        return self.graph_mode or self.is_tf1

    @property
    def before_keras3(self) -> bool:
        return self.era in ("tf1", "keras2")


@dataclass(frozen=True)
class Observation:
    """One call of a Keras model's method, in a real run."""

    line: int
    method: str
    facts: Mapping[str, object]


@dataclass(frozen=True)
class Context:
    """What is known of a script beyond its own text."""

    age: Age = Age()
    words: frozenset[str] = frozenset()  # of all the files that run with it
    is_in_project: bool = False
    observations: tuple[Observation, ...] = ()


class Script:
    def __init__(self, text: str, context: Context | None = None) -> None:
        self.text = text
        self.context = context or Context()
        self.age = self.context.age
        self.lines = split_lines(text)
        self.tree = parse(text)
        self.scopes = Scopes(self.tree)
        self.values = Values(self.scopes)
        self._references = find_references(self.scopes)
        self._nodes: dict[type, list] = {}

    def nodes(self, kind: type[NodeType]) -> list[NodeType]:
        if kind not in self._nodes:
            self._nodes[kind] = sorted(self.scopes.of_type(kind), key=start)
        return self._nodes[kind]

    def parent(self, node: ast.AST) -> ast.AST:
        return self.scopes.parents[node]

    def strings(self) -> Iterator[tuple[ast.Constant, str]]:
        """String literals, other than docstrings."""
        for node in self.nodes(ast.Constant):
            if isinstance(node.value, str) and not isinstance(self.parent(node), ast.Expr):
                yield node, node.value

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """Its names, keywords and one-word strings. An attribute that it assigns is there as `.name=` too."""
        attributes = self.scopes.of_type(ast.Attribute)
        return frozenset(
            [node.id for node in self.scopes.of_type(ast.Name)]
            + [node.attr for node in attributes]
            + [f".{node.attr}=" for node in attributes if isinstance(node.ctx, ast.Store)]
            + [node.arg for node in self.scopes.of_type(ast.keyword) if node.arg]
            + [reference.name.rpartition(".")[2] for reference in self._references.values()]
            + [text for _, text in self.strings() if text.isidentifier()]
        )

    def mentions(self, *words: str) -> bool:
        """Whether this script, or a file that runs with it, has one of the words."""
        return any(word in self.context.words or word in self.words for word in words)

    def observed(self, call: ast.Call, fact: str) -> list[Any]:
        """The values that a fact had at a call of a model's method. There are none without a real run."""
        method = getattr(call.func, "attr", "")
        names = (method, f"{method}_generator")
        values = [
            seen.facts[fact]
            for seen in self.context.observations
            if seen.method in names and fact in seen.facts and call.lineno <= seen.line <= end(call.func)[0]
        ]
        return [value for index, value in enumerate(values) if value not in values[:index]]

    def imports(self) -> Iterator[tuple[Import, ast.alias, str]]:
        for alias in self.nodes(ast.alias):
            statement = self.parent(alias)
            assert isinstance(statement, Import)
            yield statement, alias, imported_name(statement, alias)

    @functools.cached_property
    def references(self) -> list[Reference]:
        return sorted(self._references.values(), key=lambda reference: start(reference.node))

    def reference(self, node: ast.AST) -> Reference | None:
        return self._references.get(node)

    def name_of(self, node: ast.AST | None) -> str:
        """The one name of the library object that an expression is, or calls. Otherwise it is empty."""
        reference = self.reference(node.func if isinstance(node, ast.Call) else node) if node else None
        return reference.name if reference else ""

    @functools.cached_property
    def keras_packages(self) -> set[str]:
        names = [dotted for _, _, dotted in self.imports()] + [found.dotted for found in self.references]
        return {found.package for found in map(keras_name, names) if found}

    @property
    def is_standalone(self) -> bool:
        """Whether its models are standalone Keras's. A file that imports no Keras goes by the others."""
        return STANDALONE in self.keras_packages if self.keras_packages else self.age.standalone

    def stock_calls(self, *names: str) -> Iterator[Call]:
        """`calls`, without those of our parts that stand in for them."""
        return (call for call in self.calls(*names) if call.reference and not call.reference.is_kept)

    def calls(self, *names: str) -> Iterator[Call]:
        """Calls of library objects with one of the names. A name that ends in a dot is a whole module."""
        modules = tuple(name for name in names if name.endswith("."))
        for node, reference, name in self._library_calls:
            if not names or name in names or name.startswith(modules):
                yield Call(node, self.signature(reference), reference)

    @functools.cached_property
    def _library_calls(self) -> list[tuple[ast.Call, Reference, str]]:
        return [
            (node, found, found.name) for node in self.nodes(ast.Call) if (found := self.reference(node.func))
        ]

    def method_calls(self, name: str, signature: str = "") -> Iterator[Call]:
        """Calls of a method with this name, on anything but the modules that have namesakes."""
        for node in self._calls_by_method.get(name, ()):
            if not self.name_of(node).startswith(("re.", "numpy.", "tensorflow.", "torch.")):
                yield Call(node, Signature.parse(signature))

    @functools.cached_property
    def _calls_by_method(self) -> dict[str, list[ast.Call]]:
        calls: dict[str, list[ast.Call]] = {}
        for node in self.nodes(ast.Call):
            if isinstance(node.func, ast.Attribute):
                calls.setdefault(node.func.attr, []).append(node)
        return calls

    def signature(self, reference: Reference) -> Signature:
        """The parameters that a Keras object had in the Keras that this script was written for."""
        if not (keras := reference.keras):
            return (
                reference.is_kept
                and TF_KERAS.signature(reference.name.replace("optimizers.", "optimizers.legacy."))
            ) or Signature()
        api = TF_KERAS
        if self.age.is_tf1:
            api = KERAS_2_2 if reference.is_standalone else TF_KERAS_1_15
        if self.age.keras_2_3 and reference.name.startswith("optimizers."):
            return Signature.parse(KERAS_2_3_OPTIMIZERS.get(reference.name.rpartition(".")[2], ""))
        found = (api.signature(path) for path in (keras.written, keras.public, keras.name) if path)
        return next(filter(None, found), Signature())

    def source(self, node: ast.AST) -> str:
        (first, left), (last, right) = self.span(node)
        lines = self.lines[first - 1 : last]
        lines[-1] = lines[-1][:right]
        return "".join(lines)[left:]

    def operand(self, node: ast.expr) -> str:
        """Source that can stand beside any operator."""
        is_atom = isinstance(node, ast.Name | ast.Constant | ast.Attribute | ast.Call | ast.Subscript)
        return self.source(node) if is_atom else f"({self.source(node)})"

    def span(self, node: ast.AST) -> tuple[Position, Position]:
        """Where a node is, with columns in characters. The syntax tree counts bytes."""
        first, last = (
            (line, len(self.lines[line - 1].encode()[:column].decode(errors="ignore")))
            for line, column in (start(node), end(node))
        )
        return first, last

    def literal(self, value: object) -> str:
        """Source for a value, with the quotation marks that the script prefers."""
        text = repr(value)
        return text.replace("'", '"') if self._prefers_double_quotes and '"' not in text else text

    @functools.cached_property
    def _prefers_double_quotes(self) -> bool:
        marks = [self.source(node)[-1:] for node, _ in self.strings()]
        return marks.count('"') > marks.count("'")
