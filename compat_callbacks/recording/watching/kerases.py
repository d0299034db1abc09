"""Where each Keras keeps its `Model`."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Callable, NamedTuple

from ..hooks import on_import_in_each_keras


class Keras(NamedTuple):
    package: str
    # Standalone Keras reads a validation generator without losing batches, and weighs all its means.
    is_standalone: bool = False
    sequence: str = "utils.data_utils.Sequence"

    def find(self, path: str) -> Any:
        module, _, name = path.rpartition(".")
        return getattr(importlib.import_module(f"{self.package}.{module}"), name, None)


KERAS_3 = Keras("keras.src", sequence="trainers.data_adapters.py_dataset_adapter.PyDataset")
_MODULES = {
    "keras.engine.training": Keras("keras", is_standalone=True),
    "tensorflow.python.keras.engine.training": Keras("tensorflow.python.keras"),
    "keras.src.engine.training": Keras("keras.src"),
    "keras.src.engine.training_v1": Keras("keras.src"),
    "tf_keras.src.engine.training": Keras("tf_keras.src"),
    "tf_keras.src.engine.training_v1": Keras("tf_keras.src"),
    "keras.src.models.model": KERAS_3,
}


def on_model_classes(patch: Callable[[Keras, type], None]) -> None:
    def patch_module(keras: Keras, module: Any) -> None:
        patch(keras, module.Model)

    patches = {name: functools.partial(patch_module, keras) for name, keras in _MODULES.items()}
    on_import_in_each_keras("models", patches)
