"""Turns the layers that Keras 2 made of TensorFlow's functions and operators into formulas."""

import ast
import functools
import inspect
from typing import Any

import tensorflow as tf

from ....lambdas import vocabulary
from ....lambdas.decompiling import literal
from ....lambdas.errors import UnreadableError
from ..building import is_reference
from ..files import Spec, specs_in
from ..lambda_layers import FORMULA
from ..supplied import Supplied

_OPERATORS = ("TFOpLambda", "SlicingOpLambda")
_OF_COMPOSITE_TENSORS = ("InstanceProperty", "InstanceMethod", "ClassMethod")
_CONSTANT, _INDEX = "_CONSTANT_VALUE", "__operators__.getitem"
_INFIX = {
    "__operators__.add": ast.Add,
    "math.subtract": ast.Sub,
    "math.multiply": ast.Mult,
    "math.truediv": ast.Div,
    "math.pow": ast.Pow,
}
_SYNONYMS = {"__operators__.eq": "math.equal", "__operators__.ne": "math.not_equal"}
_SHAPES = ("shape", "compat.v1.shape")
_ON_SIZES = (*_INFIX, _INDEX, "compat.v1.floor_div", "math.floordiv", "cast", "concat", "stack", "unstack")


def replace(model: Spec, supplied: Supplied) -> None:
    """What cannot be written goes on `supplied`'s list of problems."""
    for spec in list(specs_in(model)):
        if isinstance(spec["config"], dict) and "input_layers" in spec["config"]:
            _Graph(spec["config"]).replace(supplied)
    for spec in specs_in(model):
        if spec["class_name"] in _OF_COMPOSITE_TENSORS:
            name = spec["config"].get("name")
            supplied.refuse(f"the layer {name!r} takes a ragged or sparse tensor apart, as Keras 3 cannot")


def _first_item(node: Any) -> list[Any]:
    return node if isinstance(node[0], str) else _first_item(node[0])


class _Graph:
    def __init__(self, config: dict[str, Any]) -> None:
        self._config = config
        self._operators = {
            layer["name"]: dict(layer) for layer in config["layers"] if layer["class_name"] in _OPERATORS
        }
        self._is_size = functools.cache(self._is_size)  # type: ignore[method-assign]

    def replace(self, supplied: Supplied) -> None:
        for layer in self._config["layers"]:
            if layer["name"] in self._operators:
                try:
                    layer.update(self._as_lambda(layer))
                except UnreadableError as error:
                    supplied.refuse(f"the layer {layer['name']!r} {error}")
                    layer.update(class_name="Activation", config={"activation": "linear"})
        while unused := self._unused():
            self._config["layers"] = [each for each in self._config["layers"] if each["name"] not in unused]

    def _unused(self) -> set[str]:
        layers = self._config["layers"]
        readers = [self._config["output_layers"], *(layer["inbound_nodes"] for layer in layers)]
        return {layer["name"] for layer in layers} & self._operators.keys() - _names_in(readers)

    def _is_size(self, name: str) -> bool:
        """Keras 3 knows no values while it builds, so a size is worked out where it is used."""
        layer = self._operators.get(name)
        function = layer and layer["config"]["function"]
        return function in _SHAPES or (
            function in _ON_SIZES and all(map(self._is_size, _names_in(layer["inbound_nodes"])))  # type: ignore[index]
        )

    def _as_lambda(self, layer: Spec) -> Spec:
        sources: dict[tuple[Any, ...], ast.Name] = {}
        body = self._expression(layer, sources)
        for place, variable in enumerate(sources.values()):
            variable.id = f"x[{place}]" if len(sources) > 1 else "x"
        function = [FORMULA, f"lambda x: {ast.unparse(body)}"]
        config = {"name": layer["config"]["name"], "function": function, "autocast": False}
        return {"class_name": "Lambda", "config": config, "inbound_nodes": [[*map(list, sources)]]}

    def _expression(self, layer: Spec, sources: dict[tuple[Any, ...], ast.Name]) -> ast.expr:
        """Adds the tensors that it needs to `sources`."""

        def spelt(value: Any) -> ast.expr:
            if isinstance(value, list) and value[:1] == [_CONSTANT]:
                return spelt(value[2])
            if is_reference(value) and self._is_size(value[0]):
                source = self._operators[value[0]]
                found = self._expression(source, sources)
                is_list = source["config"]["function"] == "unstack"
                return ast.Subscript(found, ast.Constant(value[2])) if is_list else found
            if is_reference(value):
                return sources.setdefault(tuple(value[:3]), ast.Name("x"))
            if isinstance(value, dict) and set(value) == {"start", "stop", "step"}:
                bounds = (value[key] for key in ("start", "stop", "step"))
                return ast.Slice(*(None if bound is None else spelt(bound) for bound in bounds))
            if isinstance(value, list) and _names_in(value):
                return ast.List([*map(spelt, value)])
            return literal(... if value == {"class_name": "__ellipsis__"} else value)

        (node,) = layer["inbound_nodes"]
        function, first, keywords = layer["config"]["function"], spelt(node), dict(*_first_item(node)[3:])
        keywords.pop("name", None)
        if function == _INDEX:
            index = keywords["slice_spec"]
            is_tuple = isinstance(index, list) and not is_reference(index)
            return ast.Subscript(first, ast.Tuple([*map(spelt, index)]) if is_tuple else spelt(index))
        if function in _INFIX:
            return ast.BinOp(first, _INFIX[function](), spelt(keywords["y"]))
        function = _SYNONYMS.get(function, function).replace("__operators__.", "math.")
        if "other" in keywords:
            keywords["y"] = keywords.pop("other")
        dotted = vocabulary.usual_spelling(f"tf2.{function}")
        if not vocabulary.is_known(dotted):
            raise UnreadableError(f"calls `tf.{function}`, which is not among the known functions")
        given = inspect.signature(functools.reduce(getattr, function.split("."), tf)).parameters
        named = [
            ast.keyword(key, spelt(value))
            for key, value in keywords.items()
            if key not in given or repr(value) != repr(given[key].default)
        ]
        return ast.Call(ast.Name(dotted), [first], named)


def _names_in(value: Any) -> set[str]:
    """The layers that `value` refers to, also in the keyword arguments of its references."""
    if isinstance(value, list) and value[:1] == [_CONSTANT]:
        return _names_in(value[3:])
    if is_reference(value):
        return {value[0], *_names_in(value[3:])}
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return set().union(*map(_names_in, parts))
