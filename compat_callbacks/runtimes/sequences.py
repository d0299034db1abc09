"""Where each Keras keeps its base class for indexable batches."""

import importlib
from typing import Any

from . import runtime_for
from .private import keras_classes


def sequence_class(model: Any) -> type:
    package = keras_classes(model)[0].__module__.partition(".")[0]
    if runtime_for(model).name == "keras3":
        return importlib.import_module(package).utils.PyDataset
    return importlib.import_module(f"{package}.src.utils.data_utils").Sequence
