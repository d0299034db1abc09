"""`predict` and `fit` without the input pipeline that today's Keras builds for each call."""

import sys
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Model, Nested
from .. import registry
from . import epochs as loop
from .reshuffling import reshuffle_each_epoch
from .traced_steps import DEFAULT_BATCH_SIZE, Batches, keras_of, rows_in


@registry.helper
def predict(model: Model, x: Nested, batch_size: int | None = None, verbose: int = 0) -> Nested:
    """`model.predict`, as quick on small arrays as it was in graph mode.

    Other inputs go to `model.predict`. To drop it, use `model.predict_on_batch`, which is a little slower.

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
    keras = None if verbose else keras_of(model)
    if not keras or not rows_in(x):
        return model.predict(x, batch_size=batch_size, verbose=verbose)
    batches = Batches(keras, model, "predict", (x,), batch_size)
    return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *map(batches.step, batches.each()))


@registry.helper
def fit(
    model: Model, x: Nested, y: Nested, batch_size: int | None = None, epochs: int = 1, **options: Any
) -> Any:
    """`model.fit`, as quick on arrays as it was in graph mode, and with NumPy's shuffle in each epoch.

    To drop it, use `model.fit`. That costs more for each call and each batch, and in Keras 3.16 it needs
    `reshuffle_each_epoch`.

    Args:
        model: The compiled model.
        x: Its inputs. Anything but NumPy's arrays goes to `model.fit`.
        y: Its targets.
        batch_size: As for `model.fit`.
        epochs: As for `model.fit`.
        options: As for `model.fit`.

    Example:

    ```python
    kept.fit(model, state[None], target[None], verbose=0)
    ```
    """
    keras = keras_of(model) if getattr(model, "optimizer", None) else None
    rows = rows_in((x, y)) if keras else 0
    is_plain = epochs == 1 and options.get("verbose") == 0 and options.keys() <= {"verbose", "shuffle"}
    if is_plain and 0 < rows <= (batch_size or DEFAULT_BATCH_SIZE):
        return _fit_one_batch(keras, model, (x, y), options.get("shuffle", True), batch_size)
    if rows and hasattr(keras, "ops") and loop.can_run_epochs(keras, model, y, options):
        together = loop.steps_in_a_call(keras, model, (x, y), batch_size)
        return loop.run_epochs(model, x, y, batch_size, epochs, together=together, **options)
    if "keras" in sys.modules:
        reshuffle_each_epoch()
    return model.fit(x, y, batch_size=batch_size, epochs=epochs, **options)


def _fit_one_batch(keras: Any, model: Model, data: Nested, shuffle: bool, batch_size: int | None) -> Any:
    batches = Batches(keras, model, "train", data, batch_size)
    # The order is of no account, but NumPy's later numbers depend on the shuffle.
    logs = loop.as_numbers(batches.step.after_reset(next(batches.each(shuffle))))
    history = model.history = keras.callbacks.History()
    history.set_model(model)
    history.epoch, history.history = [0], {name: [value] for name, value in logs.items()}
    return history
