"""Watches the calls of Keras layers, whose outputs say where a forward pass first differs."""

from __future__ import annotations

import numbers
import sys
from typing import Any

from ..hooks import Function, Scope, on_import_in_each_keras, wrap
from ..recorder import Recorder
from . import places
from .tapes import Tapes

LAYER_MODULES = (
    "keras.engine.base_layer keras.engine.topology tensorflow.python.keras.engine.base_layer "
    "keras.src.engine.base_layer keras.src.engine.base_layer_v1 keras.src.layers.layer "
    "tf_keras.src.engine.base_layer tf_keras.src.engine.base_layer_v1"
)


class Layers:
    def __init__(self, recorder: Recorder, tapes: Tapes, on_result: Function) -> None:
        self._recorder, self._tapes, self._on_result = recorder, tapes, on_result
        self._inside = Scope()
        self._watched: set[type] = set()

    def install(self) -> None:
        on_import_in_each_keras("layers", dict.fromkeys(LAYER_MODULES.split(), self._watch))

    def _watch(self, module: Any) -> None:
        if hasattr(module, "Layer") and module.Layer not in self._watched:
            self._watched.add(module.Layer)
            wrap(module.Layer, "__call__", self._call)

    def _call(*given: Any, **kwargs: Any) -> Any:
        self, original, layer, args = given[0], given[1], given[2], given[3:]
        tf = sys.modules.get("tensorflow")
        if tf.executing_eagerly() and not self._inside.value and self._recorder.is_here:  # type: ignore[union-attr]
            data = [part for part in _flat(args) if type(part).__name__ in ("EagerTensor", "ndarray")]
            if data:
                return self._call_on_data(original, layer, data, args, kwargs)
        return self._noted(layer, original(layer, *args, **kwargs))

    def _call_on_data(self, original: Function, layer: Any, data: list[Any], args: Any, kwargs: Any) -> Any:
        tapes, draws = self._tapes, self._recorder.draws
        tapes.settle()
        if layer.built:
            tapes.meet_before_call(tapes.weights_of(layer.weights))
        if tapes.step and not any(part is output[2] for part in data for output in tapes.step.outputs):
            tapes.step.batch += data
        before, draws.doing = draws.doing, draws.doing or "evaluating"
        try:
            with self._inside.set_to(True):
                result = self._noted(layer, original(layer, *args, **kwargs))
        finally:
            draws.doing = before
        weights = tapes.weights_of(layer.weights) if layer.built else []
        tapes.meet(weights, trains=False, is_late=True)
        if tapes.step:
            tapes.note_layer_weights(weights)
        self._on_result(result)
        return result

    def _noted(self, layer: Any, result: Any) -> Any:
        output: Any = next(iter(_flat(result)), None)
        kind = type(layer).__name__
        if hasattr(layer, "_num_units"):
            self._note_old_cell(layer)
        if not getattr(getattr(output, "dtype", None), "is_floating", False) or kind.endswith("Cell"):
            return result
        if hasattr(output, "indices") or hasattr(output, "row_splits") or "Keras" in type(output).__name__:
            return result
        if hasattr(output, "numpy"):
            if self._tapes.step:
                self._tapes.step.outputs.append((layer.name, kind, output))
        elif hasattr(output, "graph"):
            # A layer of `tf.layers` goes by its scope, as its variables do.
            name = getattr(getattr(layer, "_scope", None), "name", None) or layer.name
            places.notes_on(output.graph, "outputs").append((name, kind, output))
        return result

    def _note_old_cell(self, cell: Any) -> None:
        forget_bias = getattr(cell, "_forget_bias", 0)
        if isinstance(forget_bias, numbers.Real):
            names = (variable.name.rpartition(":")[0] for variable in cell.weights)
            self._recorder.forget_biases.update(dict.fromkeys(names, float(forget_bias)))


def _flat(nested: Any) -> list[Any]:
    if isinstance(nested, (list, tuple, dict)):
        return [
            leaf for part in (nested.values() if isinstance(nested, dict) else nested) for leaf in _flat(part)
        ]
    return [nested]
