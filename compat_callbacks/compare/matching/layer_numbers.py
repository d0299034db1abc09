"""Matches Keras's automatic names, which count from 1 in Keras 2.2.4 and from 0 since.

They also go on counting from the models that a script built earlier. So `dense_1` in one log need not be
`dense_1` in the other, and the numbers of each kind of layer are matched as a whole.
"""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..reading.meaning import LAYER_ROLES, Meaning
from ..reading.runs import Entry

_LAYER = re.compile(r"(.+?)(?:_(\d{1,9}))?((?:_input)?)")
_NUMBERED_METRIC = re.compile(r"(.+?)_(\d{1,9})((?:_.+)?)")
# Those that Keras numbers if they are given no name.
_METRIC_CLASSES = {
    "auc",
    "precision",
    "recall",
    "mean_io_u",
    *(f"{truth}_{result}" for truth in ("true", "false") for result in ("positives", "negatives")),
}


class LayerNumbers:
    """Renames A's layers and metrics to B's."""

    def __init__(self, a: list[Entry], b: list[Entry]) -> None:
        self._shifts: dict[str, int] = {}
        self._unclear: set[str] = set()
        self.renamed: dict[str, str] = {}
        # Every layer with weights has a weight histogram, so those are the fullest list of them.
        for role in LAYER_ROLES:
            self._match(*(_numbers(_layers(side, role)) for side in (a, b)))
        self._stems: set[str] = set()
        if any(entry.meaning.role in ("epoch", "batch") for entry in a + b):
            numbered = filter(None, map(_NUMBERED_METRIC.fullmatch, _metrics(a + b)))
            # In other names, such as `top_5_accuracy`, the number is the user's and means something.
            self._stems = {
                m[1] for m in numbered if m[3] == "_loss" or (m[1] in _METRIC_CLASSES and not m[3])
            }
            self._match(*(_numbers(filter(None, map(self._split_metric, _metrics(s)))) for s in (a, b)))

    def _match(self, a: dict[str, list[int]], b: dict[str, list[int]]) -> None:
        for stem in a.keys() & b.keys() - self._shifts.keys() - self._unclear:
            shift = b[stem][0] - a[stem][0]
            if shift == 0 or [number + shift for number in a[stem]] == b[stem]:
                self._shifts[stem] = shift
            else:
                self._unclear.add(stem)

    def is_unclear(self, meaning: Meaning) -> bool:
        """Whether the two logs have such different layers of this kind that numbers cannot be trusted."""
        return any(stem in self._unclear for stem, _, _ in self._parts(meaning))

    def as_in_b(self, meaning: Meaning) -> Meaning:
        names = [
            self._rename(name, *part) for name, part in zip(meaning.path, self._parts(meaning), strict=False)
        ]
        return dataclasses.replace(meaning, path=(*names, *meaning.path[len(names) :]))

    def _parts(self, meaning: Meaning) -> list[tuple[str, int, str]]:
        if meaning.kind == "scalar" and not meaning.layers:
            return [part] if (part := self._split_metric(meaning.path[0])) else []
        return [_split_layer(layer) for layer in meaning.layers]

    def _split_metric(self, name: str) -> tuple[str, int, str] | None:
        """`dense_2_loss` is named after a layer, and `auc_1` is numbered like one."""
        if match := _NUMBERED_METRIC.fullmatch(name):
            return (match[1], int(match[2]), match[3]) if match[1] in self._stems else None
        stems = [stem for stem in self._stems if name == stem or name.startswith(stem + "_")]
        return (stem := max(stems, key=len), 0, name.removeprefix(stem)) if stems else None

    def _rename(self, name: str, stem: str, number: int, rest: str) -> str:
        shifted = number + self._shifts.get(stem, 0)
        if shifted == number:
            return name
        self.renamed.setdefault(_join(stem, number), _join(stem, shifted))
        return _join(stem, shifted) + rest


def _join(stem: str, number: int) -> str:
    return f"{stem}_{number}" if number else stem


def _split_layer(name: str) -> tuple[str, int, str]:
    match = _LAYER.fullmatch(name)
    return (match[1], int(match[2] or 0), match[3]) if match else (name, 0, "")


def _layers(entries: list[Entry], role: str) -> Iterator[tuple[str, int, str]]:
    return (_split_layer(name) for e in entries if e.meaning.role == role for name in e.meaning.layers)


def _metrics(entries: list[Entry]) -> list[str]:
    return [e.meaning.path[0] for e in entries if e.meaning.kind == "scalar" and not e.meaning.layers]


def _numbers(parts: Iterable[tuple[str, int, str]]) -> dict[str, list[int]]:
    found = defaultdict(set)
    for stem, number, _ in parts:
        found[stem].add(number)
    return {stem: sorted(numbers) for stem, numbers in found.items()}
