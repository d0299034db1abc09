"""A saves each model's weights as it first uses them, and B starts from those."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from ...runtimes import runtime_for
from ...runtimes.training.variables import assign
from ...summaries.dialects import V1
from ..plan import Journal, Plan
from .layers import note_rates

# Each layer's name, with the shapes of its weights.
Layout = list[tuple[str, list[list[int]]]]
# Two draws of this many values from one distribution are all but never this far apart in size.
_FEWEST_VALUES, _RATIO_BEYOND_CHANCE = 100, 1.5


@dataclass(frozen=True)
class FirstWeight:
    variable: Any
    layer: str
    layer_in_a: str
    value: np.ndarray


class FirstWeights:
    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._is_source, self._folder, self._journal = plan.name == "A", Path(plan.scratch), journal
        self._weights: dict[int, FirstWeight] = {}
        self._saved = 0
        self._unclaimed: dict[int, Layout] = {}
        while not self._is_source and (path := self._path(len(self._unclaimed), ".json")).exists():
            self._unclaimed[len(self._unclaimed)] = json.loads(path.read_text())

    def of(self, model: Any) -> list[FirstWeight]:
        variables = (variable for group in _variables_by_layer(model).values() for variable in group)
        return [self._weights[id(variable)] for variable in variables if id(variable) in self._weights]

    def pin(self, model: Any) -> None:
        """Weights that the model shares with one used earlier are left alone."""
        layers = {
            name: fresh
            for name, group in _variables_by_layer(model).items()
            if (fresh := [variable for variable in group if id(variable) not in self._weights])
        }
        if not layers:
            return
        note_rates(model, self._journal)
        layout = [(name, [list(map(int, v.shape)) for v in group]) for name, group in layers.items()]
        variables = [variable for group in layers.values() for variable in group]
        if self._is_source:
            names, values = list(layers), runtime_for(model).read(variables)
            np.savez(self._path(self._saved, ".npz"), *values)
            self._path(self._saved, ".json").write_text(json.dumps(layout))
            self._saved += 1
        elif self._unclaimed:
            names, values = self._claim(layout)
            self._note_other_initializers(layers, runtime_for(model).read(variables), values)
            assign(runtime_for(model), variables, values)
            self._journal.add("pinned", "first weights (copied from A to B)")
        else:
            names, values = list(layers), runtime_for(model).read(variables)
            self._journal.add("not pinned", "the first weights of a model that only B uses")
        remaining = iter(values)
        for name_in_a, (name, group) in zip(names, layers.items(), strict=True):
            self._weights |= {id(v): FirstWeight(v, name, name_in_a, next(remaining)) for v in group}

    def _claim(self, layout: Layout) -> tuple[list[str], list[np.ndarray]]:
        """A's names and values for these layers, from the first of its models that has their shapes."""
        for number, in_a in self._unclaimed.items():
            positions = _positions_in_a(in_a, layout)
            if positions is not None:
                del self._unclaimed[number]
                with np.load(self._path(number, ".npz")) as file:
                    saved = iter(file.values())
                    by_layer = [[next(saved) for _ in shapes] for _, shapes in in_a]
                return [in_a[i][0] for i in positions], [value for i in positions for value in by_layer[i]]
        self._journal.add("shapes", [next(iter(self._unclaimed.values())), layout])
        sys.exit()

    def _note_other_initializers(
        self, layers: dict[str, list[Any]], own: list[np.ndarray], copied: list[np.ndarray]
    ) -> None:
        """Copying hides a changed initializer, or pretrained weights that did not load."""
        names = [name for name, group in layers.items() for _ in group]
        for name, *values in zip(names, own, copied, strict=True):
            smaller, larger = sorted(np.linalg.norm(np.float64(value).ravel()) for value in values)
            is_telling = values[0].size >= _FEWEST_VALUES or smaller == 0
            if is_telling and larger > _RATIO_BEYOND_CHANCE * smaller:
                self._journal.add("other initializer", name)

    def _path(self, number: int, suffix: str) -> Path:
        return self._folder / f"weights_{number}{suffix}"


def _positions_in_a(a: Layout, b: Layout) -> list[int] | None:
    names = [name for name, _ in a]
    # Names are the better guide where they were kept: parallel branches may be listed in another order.
    has_same_names = sorted(names) == sorted(name for name, _ in b)
    by_name = [[names.index(name) for name, _ in b]] if has_same_names else []
    for positions in (*by_name, list(range(len(a)))):
        if [a[position][1] for position in positions] == [shapes for _, shapes in b]:
            return positions
    return None


def _variables_by_layer(model: Any) -> dict[str, list[Any]]:
    layers: dict[str, list[Any]] = {}
    for weight in runtime_for(model).weights(V1):
        # Lookup tables and counters are not drawn at random, and each Keras stores them in its own way.
        if hasattr(weight.variable, "assign") and tf.as_dtype(weight.variable.dtype).is_floating:
            layer = weight.name.removeprefix(model.name + "/").rpartition("/")[0] or model.name
            layers.setdefault(layer, []).append(weight.variable)
    return layers
