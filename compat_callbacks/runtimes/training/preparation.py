"""What `ab` needs in order to set a model's first weights and to choose its batches."""

import importlib
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.private import keras_classes, private
from .. import runtime_for
from ..graph.runtime import GraphRuntime


def sequence_class(model: Any) -> type:
    """The base class for indexable batches, in the model's Keras."""
    package = keras_classes(model)[0].__module__.partition(".")[0]
    if runtime_for(model).name == "keras3":
        return importlib.import_module(package).utils.PyDataset
    return importlib.import_module(f"{package}.src.utils.data_utils").Sequence


def build(model: Any, x: Any, y: Any) -> None:
    """Give weights to a model that has no input shape, without changing them."""
    runtime = runtime_for(model)
    if isinstance(runtime, GraphRuntime):
        if not runtime.is_distributed:
            private(model, "_standardize_user_data")(x, y)
    elif y is None:
        model.predict_on_batch(x)
    else:
        model.test_on_batch(x, y)


def add_gradient_ops(model: Any) -> None:
    """Graph mode cannot add the gradient of a loop, as in an RNN, once a session has run on the graph."""
    runtime = runtime_for(model)
    if isinstance(runtime, GraphRuntime) and not runtime.is_distributed and private(model, "_is_compiled"):
        private(model, "_make_train_function")()


def assign(model: Any, variables: list[Any], values: list[np.ndarray]) -> None:
    runtime = runtime_for(model)
    if isinstance(runtime, GraphRuntime):
        runtime.backend.batch_set_value(list(zip(variables, values, strict=True)))
        return
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value.astype(tf.as_dtype(variable.dtype).as_numpy_dtype))
