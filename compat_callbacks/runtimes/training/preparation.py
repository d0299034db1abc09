"""What `ab` needs in order to give a model its first weights and to choose its batches."""

import importlib

from ...internals.private import keras_classes, private
from ...internals.shapes import Model, Nested
from .. import runtime_for
from ..graph.runtime import GraphRuntime


def sequence_class(model: Model) -> type:
    """The base class for indexable batches, in the model's Keras."""
    package = keras_classes(model)[0].__module__.partition(".")[0]
    if runtime_for(model).name == "keras3":
        return importlib.import_module(package).utils.PyDataset
    return importlib.import_module(f"{package}.src.utils.data_utils").Sequence


def build(model: Model, x: Nested, y: Nested) -> None:
    """Give weights to a model that has no input shape, without changing them."""
    runtime = runtime_for(model)
    if isinstance(runtime, GraphRuntime):
        if not runtime.is_distributed:
            private(model, "_standardize_user_data")(x, y)
    elif y is None:
        model.predict_on_batch(x)
    else:
        model.test_on_batch(x, y)


def add_gradient_ops(model: Model) -> None:
    """Graph mode cannot add the gradient of a loop, as in an RNN, once a session has run on the graph."""
    runtime = runtime_for(model)
    if isinstance(runtime, GraphRuntime) and not runtime.is_distributed and runtime.is_compiled:
        private(runtime.model, "_make_train_function")()
