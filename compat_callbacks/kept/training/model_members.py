"""What Keras 2 offered for models and layers, and Keras 3 does not."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from .. import registry


@registry.helper
def metrics_names(model: Any) -> list[str]:
    """The names of the values that `evaluate` lists: the loss, each output's loss, and then each metric.

    Keras 3's `model.metrics_names` has one entry for all the metrics. The model must have been trained or
    evaluated. To drop it, pass `return_dict=True`, which gives the values by name.

    Args:
        model: A compiled model.

    Example:

    ```python
    print(dict(zip(kept.metrics_names(model), model.evaluate(x, y))))
    ```
    """
    names = list(model.get_metrics_result())
    losses = ["loss", *(f"{output}_loss" for output in getattr(model, "output_names", None) or ())]
    return [name for name in losses if name in names] + [name for name in names if name not in losses]


@registry.helper
def list_by_output(model: Any) -> None:
    """Has a model with several outputs list its metrics output by output, as in Keras 2.

    In Keras 3, `evaluate`, `train_on_batch` and `test_on_batch` sort them by name. To drop it, pass
    `return_dict=True` to those, and read the values by name.

    Args:
        model: A compiled model.

    Example:

    ```python
    kept.list_by_output(model)
    loss, price_loss, age_loss, price_error, age_error = model.evaluate(x, y)
    ```
    """

    def listing(method: Callable[..., Any], *args: Any, return_dict: bool = False, **kwargs: Any) -> Any:
        logs = method(*args, return_dict=True, **kwargs)
        return logs if return_dict else [logs[name] for name in metrics_names(model)]

    for name in ("evaluate", "train_on_batch", "test_on_batch"):
        setattr(model, name, functools.partial(listing, getattr(model, name)))


@registry.helper
def reset_states(model: Any) -> None:
    """Clears the state of each stateful layer, as `model.reset_states()` did.

    To drop it, call `reset_state()` on those layers.

    Args:
        model: A model, which may hold other models.

    Example:

    ```python
    kept.reset_states(model)
    ```
    """
    for layer in model.layers:
        if hasattr(layer, "layers"):
            reset_states(layer)
        elif getattr(layer, "stateful", False):
            layer.reset_states()


@registry.helper
def built(model: Any) -> Any:
    """Gives a `Sequential` its weights at once, as `Sequential.from_config` did.

    Keras 3 waits for the first batch. To drop it, call `model.build(batch_shape)`.

    Args:
        model: A `Sequential`. It is returned, and stays unbuilt if its input's shape is unknown.

    Example:

    ```python
    copy = kept.built(keras.Sequential.from_config(model.get_config()))
    ```
    """
    batch_shape = model.get_config()["layers"][0]["config"].get("batch_shape")
    if batch_shape and not model.built:
        model.build(batch_shape)
    return model


@registry.helper
def in_train_phase(x: Any, alt: Any, training: Any) -> Any:
    """`K.in_train_phase`, for a layer that has its `training` argument at hand.

    To drop it, write `x if training else alt`, and call whichever is a function.

    Args:
        x: The value in training, or a function that gives it.
        alt: The same, outside training.
        training: The argument of the layer's `call`.

    Example:

    ```python
    kept.in_train_phase(lambda: add_noise(inputs), inputs, training)
    ```
    """
    chosen = x if training else alt
    return chosen() if callable(chosen) else chosen


@registry.helper
def output_shape(layer: Any) -> Any:
    """A layer's `output_shape`, which in Keras 3 only models have.

    To drop it, read `layer.output.shape` of a layer with one output.

    Args:
        layer: A layer that has been called, or a model.

    Example:

    ```python
    print([kept.output_shape(layer) for layer in model.layers])
    ```
    """
    if hasattr(layer, "output_shape"):
        return layer.output_shape
    return tf.nest.map_structure(lambda tensor: tensor.shape, layer.output)


@registry.helper
def input_shape(layer: Any) -> Any:
    """A layer's `input_shape`, which in Keras 3 only models have.

    To drop it, read `layer.input.shape` of a layer with one input.

    Args:
        layer: A layer that has been called, or a model.

    Example:

    ```python
    width = kept.input_shape(model.layers[0])[-1]
    ```
    """
    if hasattr(layer, "input_shape"):
        return layer.input_shape
    if hasattr(layer, "batch_shape"):  # an `InputLayer`
        return layer.batch_shape
    return tf.nest.map_structure(lambda tensor: tensor.shape, layer.input)
