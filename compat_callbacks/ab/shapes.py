"""Reports two models that cannot share their first weights."""

import difflib
import itertools
from typing import Any

from ..compare.facts import SeriesResult

Layer = tuple[str, list[list[int]]]


def differing_layers(a: list[Layer], b: list[Layer]) -> tuple[SeriesResult, ...]:
    """Layers are lined up by their shapes, so one added layer does not make all later ones differ."""
    shapes_a, shapes_b = ([str(shapes) for _, shapes in side] for side in (a, b))
    matcher = difflib.SequenceMatcher(None, shapes_a, shapes_b, autojunk=False)
    return tuple(
        _result(in_a, in_b)
        for change, start_a, end_a, start_b, end_b in matcher.get_opcodes()
        if change != "equal"
        for in_a, in_b in itertools.zip_longest(a[start_a:end_a], b[start_b:end_b])
    )


def _result(a: Any, b: Any) -> SeriesResult:
    name = (a or b)[0]
    note = f"{_describe(a)} in A, {_describe(b)} in B"
    return SeriesResult(name, "graph", "differs", a and a[0], b and b[0], layer=name, note=note)


def _describe(layer: Layer | None) -> str:
    if layer is None:
        return "no such layer"
    return f"{layer[0]} has weights of shape {' and '.join(str(tuple(shape)) for shape in layer[1])}"
