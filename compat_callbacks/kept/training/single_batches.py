"""`predict` and `fit` without the input pipeline that today's Keras builds for each call."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.private import KERAS_PACKAGES, private
from ...internals.shapes import Model, Nested
from .. import registry

_DEFAULT_BATCH_SIZE = 32


def _keras_of(model: object) -> Any:
    """The package of a model that is simple enough to be called directly, or else None."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__ if kind.__name__ == "Model")
    keras = next((sys.modules[package] for package in packages if package in KERAS_PACKAGES), None)
    if keras is None or not tf.executing_eagerly() or getattr(model, "run_eagerly", True):
        return None
    return (
        keras
        if private(model, "_distribute_strategy" if hasattr(keras, "ops") else "_distribution_strategy")
        is None
        else None
    )


def _one_batch(keras: Any, data: Nested, batch_size: int | None) -> list[np.ndarray] | None:
    arrays = tf.nest.flatten(data)
    if not all(type(array) is np.ndarray and array.ndim and array.dtype.kind in "biuf" for array in arrays):
        return None
    rows = {len(array) for array in arrays}
    if len(rows) != 1 or not 0 < rows.pop() <= (batch_size or _DEFAULT_BATCH_SIZE):
        return None
    floats = keras.backend.floatx()
    return [array.astype(floats, copy=False) if array.dtype.kind == "f" else array for array in arrays]


def _call(owner: object, step: Callable[[Nested], Nested], data: Nested, arrays: list[np.ndarray]) -> Nested:
    """The traces live on Keras's own function for the step, which `compile` throws away."""
    traces = vars(owner).setdefault("kept_traces", {})
    structure = tf.nest.map_structure(lambda array: None, data)
    key = (repr(structure), *((array.shape[1:], array.dtype) for array in arrays))
    if key not in traces:
        specs = [tf.TensorSpec((None, *array.shape[1:]), array.dtype) for array in arrays]
        function = tf.function(lambda *flat: step(tf.nest.pack_sequence_as(structure, flat)), autograph=False)
        traces[key] = function, function.get_concrete_function(*specs)
    return tf.nest.map_structure(lambda tensor: tensor.numpy(), traces[key][1](*map(tf.constant, arrays)))


@registry.helper
def predict(model: Model, x: Nested, batch_size: int | None = None, verbose: int = 0) -> Nested:
    """`model.predict`, as quick on one small batch as it was in graph mode.

    Larger inputs go to `model.predict`. To drop it, use `model.predict_on_batch`, which is a little slower.

    Args:
        model: The model.
        x: Its inputs.
        batch_size: As for `model.predict`.
        verbose: As for `model.predict`, but silent by default, as that was.

    Example:

    ```python
    action = kept.predict(model, state[None]).argmax()
    ```
    """
    keras = None if verbose else _keras_of(model)
    if not keras or (arrays := _one_batch(keras, x, batch_size)) is None:
        return model.predict(x, batch_size=batch_size, verbose=verbose)
    model.make_predict_function()
    return _call(model.predict_function, model.predict_step, (x,), arrays)


@registry.helper
def fit(
    model: Model, x: Nested, y: Nested, batch_size: int | None = None, epochs: int = 1, **options: Any
) -> Any:
    """`model.fit`, as quick on one small batch as it was in graph mode.

    Anything but one silent epoch of one batch goes to `model.fit`. To drop it, use `model.train_on_batch`,
    which is slower and returns the loss instead of a `History`.

    Args:
        model: The compiled model.
        x: Its inputs.
        y: Its targets.
        batch_size: As for `model.fit`.
        epochs: As for `model.fit`.
        options: As for `model.fit`.

    Example:

    ```python
    kept.fit(model, state[None], target[None], verbose=0)
    ```
    """
    is_plain = epochs == 1 and options.get("verbose") == 0 and options.keys() <= {"verbose", "shuffle"}
    keras = _keras_of(model) if is_plain and getattr(model, "optimizer", None) else None
    if not keras or (arrays := _one_batch(keras, (x, y), batch_size)) is None:
        return model.fit(x, y, batch_size=batch_size, epochs=epochs, **options)
    if options.get("shuffle", True):  # NumPy's later numbers depend on it
        order = np.random.permutation(len(arrays[0]))
        arrays = [array[order] for array in arrays]
    model.make_train_function()
    model.reset_metrics()
    logs = _call(model.train_function, _train_step(keras, model), (x, y), arrays)
    history = model.history = keras.callbacks.History()
    history.set_model(model)
    history.epoch, history.history = [0], {name: [float(value)] for name, value in logs.items()}
    return history


def _train_step(keras: Any, model: Model) -> Callable[[Nested], Nested]:
    if hasattr(keras, "ops"):
        return model.train_step

    def step(data: Nested) -> Nested:
        """Keras 2 trains the weights that were trainable at `compile`."""
        with private(
            sys.modules[f"{keras.__name__}.src.engine.training_utils"], "RespectCompiledTrainableState"
        )(model):
            return model.train_step(data)

    return step
