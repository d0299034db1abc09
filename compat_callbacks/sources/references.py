"""Every use of an imported name, resolved through aliases and star imports."""

import ast
import builtins
import functools
from collections.abc import Mapping
from dataclasses import dataclass

from ..old_apis.keras_names import STANDALONE, KerasName, keras_name
from ..old_apis.recorded import KERAS_2_2, TF_KERAS, TF_KERAS_1_15, below, join
from ..old_apis.renames import KEPT, KEPT_FOR_TF_KERAS, KEPT_IN_PLACE_OF
from .imports import LIBRARIES
from .scopes import Binding, Scopes


@dataclass(frozen=True, eq=False)
class Reference:
    """A whole dotted expression, such as `K.mean`."""

    node: ast.Name | ast.Attribute
    head: str  # what its first name stands for: `keras.backend`
    tail: str  # the attributes after that: `mean`
    binding: Binding | None  # of the first name; None if a star import or another file brought it
    has_standalone: bool = True  # False where `import keras` gives TensorFlow's own

    @property
    def dotted(self) -> str:
        return _meaning(self.head, self.tail)[0]

    @property
    def keras(self) -> KerasName | None:
        return _meaning(self.head, self.tail)[1]

    @property
    def name(self) -> str:
        """A Keras object's one name, such as `layers.Dense`. For anything else, the dotted name."""
        return _meaning(self.head, self.tail)[2]

    @property
    def is_kept(self) -> bool:
        """Whether it is one of our parts. One that stands in for a Keras class has that class's `name`."""
        return below(self.dotted, KEPT) is not None

    @property
    def is_standalone(self) -> bool:
        return self.has_standalone and self.keras is not None and self.keras.package == STANDALONE


@functools.cache
def _meaning(head: str, tail: str) -> tuple[str, KerasName | None, str]:
    written = keras_name(dotted := join(head, tail))
    keras = keras_name(dotted := (written and written.leaked) or dotted)
    part = below(dotted, KEPT_FOR_TF_KERAS) or below(dotted, KEPT) or ""
    return dotted, keras, keras.name if keras else KEPT_IN_PLACE_OF.get(part, dotted)


def find_references(
    scopes: Scopes, borrowed: Mapping[str, str], has_standalone: bool = True
) -> dict[ast.AST, Reference]:
    """`borrowed` has what the names stand for that come through the project's other files."""
    resolver = _Resolver(scopes, borrowed, has_standalone)
    found = (
        resolver.resolve(node)
        for node in scopes.of_type(ast.Name, ast.Attribute)
        if not isinstance(scopes.parents[node], ast.Attribute)
    )
    return {reference.node: reference for reference in found if reference}


def top_level_meaning(scopes: Scopes, name: str) -> str | None:
    """What another file could import in its place. Empty for the file's own things, and None if unknown."""
    resolver = _Resolver(scopes, {}, True)
    if not (bindings := scopes.lookup(name, scopes.tree)):
        return resolver.from_star(name)
    if len({binding.imported for binding in bindings}) > 1:
        return ""
    alias = resolver.alias(bindings, ()) or ""
    return bindings[0].imported or alias * bool(keras_name(alias) or alias.startswith("tensorflow.contrib"))


class _Resolver:
    def __init__(self, scopes: Scopes, borrowed: Mapping[str, str], has_standalone: bool) -> None:
        self._scopes, self._borrowed, self._has_standalone = scopes, borrowed, has_standalone
        self._starred = [
            node.module
            for node in reversed(scopes.of_type(ast.ImportFrom))
            if node.module and not node.level and node.names[0].name == "*"
        ]

    def resolve(self, node: ast.expr, following: tuple[Binding, ...] = ()) -> Reference | None:
        first, attributes = node, list[str]()
        while isinstance(first, ast.Attribute):
            attributes.insert(0, first.attr)
            first = first.value
        if not isinstance(first, ast.Name) or not isinstance(first.ctx, ast.Load):
            return None
        bindings = self._scopes.lookup(first.id, first)
        binding = bindings[0] if bindings else None
        if binding is None:
            head = self.from_star(first.id) or self._borrowed.get(first.id)
        elif first.id in self._borrowed and self._is_from_the_lender(binding):
            head, binding = self._borrowed[first.id], None
        else:
            head = binding.imported or self.alias(bindings, following)
        assert isinstance(node, ast.Name | ast.Attribute)
        return Reference(node, head, join(*attributes), binding, self._has_standalone) if head else None

    def _is_from_the_lender(self, binding: Binding) -> bool:
        """Not once the file imports it from the library itself."""
        package = (binding.imported or "").partition(".")[0]
        is_librarys = package in (*LIBRARIES, self._borrowed[binding.name].partition(".")[0])
        return binding.scope is self._scopes.tree and bool(binding.imported) and not is_librarys

    def alias(self, bindings: list[Binding], following: tuple[Binding, ...]) -> str | None:
        """What a name stands for after `layers = tf.keras.layers`."""
        assignment = self._scopes.parents[bindings[0].node]
        if len(bindings) > 1 or bindings[0] in following or not isinstance(assignment, ast.Assign):
            return None
        reference = self.resolve(assignment.value, (*following, bindings[0]))
        return reference.dotted if reference else None

    def from_star(self, name: str) -> str | None:
        for module in self._starred:
            found = keras_name(join(module, name))
            is_there = found and any(found.written in api for api in (KERAS_2_2, TF_KERAS_1_15, TF_KERAS))
            if found and (is_there or found.name in TF_KERAS) and not hasattr(builtins, name):
                return join(module, name)
        return None
