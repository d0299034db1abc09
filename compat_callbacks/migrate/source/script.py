"""A parsed script, and the questions that rules ask of it."""

import ast
import functools
from collections.abc import Iterable, Iterator

from ...dating.marks import mark_in
from ...dating.signs import Signs, signs_in
from ...old_apis import behaviours
from ...old_apis.behaviours import Behaviour
from ...old_apis.defaults import KERAS_2_3_OPTIMIZERS
from ...old_apis.idioms import Idiom
from ...old_apis.keras_names import IN_TENSORFLOW, STANDALONE, TF_KERAS_PACKAGE, keras_name
from ...old_apis.recorded import KERAS_2_2, TENSORFLOW, TF_KERAS, TF_KERAS_1_15, Signature
from ...old_apis.tensorflow_names import v1_name
from ...sources.loans import Loan, meanings
from ...sources.references import Reference, find_references
from ...sources.scopes import Import, Position, Scopes, end, imported_name, start
from ...sources.text import parse, split_lines
from .calls import Call
from .facts import Context, Seen
from .values import NodeType, Values


class Script:
    def __init__(self, text: str, context: Context | None = None) -> None:
        self.text = text
        self.context = context or Context()
        self.release, self.program = self.context.release, self.context.program
        self.lines = split_lines(text)
        self.tree = parse(text)
        self.scopes = Scopes(self.tree)
        self.values = Values(self.scopes)
        self._references = find_references(
            self.scopes, meanings(self.context.loans), has_standalone=self.release.keras is not None
        )
        self._nodes: dict[type, list] = {}

    def nodes(self, kind: type[NodeType]) -> list[NodeType]:
        if kind not in self._nodes:
            self._nodes[kind] = sorted(self.scopes.of_type(kind), key=start)
        return self._nodes[kind]

    def attributes(self, *names: str, use: type = ast.expr_context) -> list[ast.Attribute]:
        """Each `x.NAME`. `use` is `ast.Load` or `ast.Store`, for those that are read or assigned."""
        return [
            node for node in self.nodes(ast.Attribute) if node.attr in names and isinstance(node.ctx, use)
        ]

    def parent(self, node: ast.AST) -> ast.AST:
        return self.scopes.parents[node]

    def strings(self) -> Iterator[tuple[ast.Constant, str]]:
        """String literals, other than docstrings."""
        for node in self.nodes(ast.Constant):
            if isinstance(node.value, str) and not isinstance(self.parent(node), ast.Expr):
                yield node, node.value

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """Its names, keywords and one-word strings."""
        return frozenset(
            [node.id for node in self.scopes.of_type(ast.Name)]
            + [node.attr for node in self.scopes.of_type(ast.Attribute)]
            + [node.arg for node in self.scopes.of_type(ast.keyword) if node.arg]
            + [reference.name.rpartition(".")[2] for reference in self._references.values()]
            + [text for _, text in self.strings() if text.isidentifier()]
        )

    def mentions(self, *words: str) -> bool:
        """Whether this script, or a file that runs with it, has one of the words."""
        return any(word in self.program.words or word in self.words for word in words)

    def suspects(self, idiom: Idiom) -> bool:
        """Whether a failed proof points to it. Its rule then rewrites where the source shows no need."""
        return idiom.name in self.context.suspects

    def lags_behind(self, loan: Loan) -> bool:
        """Whether the file that lends it a name has been migrated, and it has not."""
        return bool(mark_in(loan.lenders_text)) and not mark_in(self.text)

    def seen(self, call: ast.Call) -> Seen:
        """What a real run showed at a call of a model's method."""
        method = getattr(call.func, "attr", "")
        return Seen.of(
            found
            for found in self.context.observations
            if found.method in (method, f"{method}_generator")
            and call.lineno <= found.line <= end(call.func)[0]
        )

    @property
    def signs(self) -> Signs:
        return signs_in(self.text, self.scopes, self._references)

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
        """Whether its models are standalone Keras's. A file that does not show that goes by the program."""
        packages = self.keras_packages - {TF_KERAS_PACKAGE}
        if packages == {STANDALONE} or (STANDALONE in packages and self.release.api != "tf.keras"):
            return self.release.keras is not None
        return self.release.is_standalone and IN_TENSORFLOW not in packages

    def had(self, behaviour: Behaviour, part: Call | Reference | None = None) -> bool:
        """Whether the script's models had a behaviour, or else one part, which may be the other Keras's."""
        return self.release.had(behaviour, (part or self).is_standalone)

    def call_of(self, reference: Reference, signature: Signature | None = None) -> Call | None:
        """None for a name that is used without being called."""
        parent = self.parent(reference.node)
        if isinstance(parent, ast.Call) and parent.func is reference.node:
            return Call(parent, signature or self.signature(reference), reference)
        return None

    def setting(self, call: Call, *names: str) -> object:
        """The constant that an argument is, or `...` if it is missing or not evident."""
        return self.values.constant(call.value(*names))

    def given(self, call: Call, *names: str, unless: object = None) -> ast.expr | None:
        """The value of an argument, if it is passed and is not evidently `unless`."""
        return None if self.setting(call, *names) == unless else call.value(*names)

    def stock_calls(self, *names: str) -> Iterator[Call]:
        """`calls`, without those of our parts that stand in for them."""
        return (call for call in self.calls(*names) if not call.is_kept)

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

    def v1_calls(self, *names: str) -> Iterator[Call]:
        """Calls of TensorFlow functions, with the signatures of TensorFlow 1."""
        for node, reference, _ in self._library_calls:
            if (name := v1_name(reference.dotted)) in names:
                yield Call(node, TENSORFLOW.signature(f"compat.v1.{name}") or Signature(), reference)

    def method_calls(self, names: str | Iterable[str], signature: str = "") -> Iterator[Call]:
        """Calls of a method, or of several, on anything but the modules that have namesakes."""
        for name in [names] if isinstance(names, str) else names:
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
        if self.had(behaviours.KERAS_OF_TENSORFLOW_1, reference):
            api = KERAS_2_2 if reference.is_standalone else TF_KERAS_1_15
        if reference.name.startswith("optimizers.") and self.had(behaviours.STANDALONE_DEFAULTS, reference):
            name = reference.name.rpartition(".")[2]
            if not self.had(behaviours.EPSILON_BY_POSITION, reference):
                return Signature.parse(KERAS_2_3_OPTIMIZERS.get(name, ""))
            api = KERAS_2_2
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
