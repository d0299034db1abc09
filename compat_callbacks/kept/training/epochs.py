"""The epochs of a `fit` on arrays, for Keras 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Model, Nested
from .flows import weighted_by_class
from .traced_steps import DEFAULT_BATCH_SIZE, Batches, keras_of, rows_in

_OPTIONS = {"verbose", "callbacks", "validation_split", "validation_data", "shuffle", "initial_epoch"}
_STEPS_IN_A_CALL = 32
_BYTES_OF_A_SMALL_BATCH = 1 << 17


def can_run_epochs(keras: Any, model: Model, y: Nested, options: dict[str, Any]) -> bool:
    """All else, and all that is an error, is left to Keras's own loop."""
    given = {name: value for name, value in options.items() if value is not None}
    if type(y) is np.ndarray and y.ndim <= 2 and isinstance(given.get("class_weight"), dict):
        del given["class_weight"]
    elif type(y) is np.ndarray and rows_in((y, given.get("sample_weight"))):
        del given["sample_weight"]
    validation = given.get("validation_data")
    if validation is not None and not (type(validation) in (list, tuple) and rows_in(validation)):
        return False
    # These reach into that loop.
    insiders = (keras.callbacks.TensorBoard, keras.callbacks.BackupAndRestore, keras.callbacks.CallbackList)
    return (
        given.keys() <= _OPTIONS
        and options.keys() <= {*_OPTIONS, "class_weight", "sample_weight"}
        and given.get("shuffle") != "batch"
        and (validation is None or len(validation) == 2)
        and all(
            isinstance(callback, keras.callbacks.Callback) and not isinstance(callback, insiders)
            for callback in tf.nest.flatten(given.get("callbacks", []))
        )
        and all(getattr(type(model), name) is getattr(keras.Model, name) for name in ("fit", "evaluate"))
    )


def steps_in_a_call(keras: Any, model: Model, data: Nested, batch_size: int | None) -> int:
    """Several save time only if there are many, and each batch is small."""
    size = batch_size or DEFAULT_BATCH_SIZE
    logs_its_metrics = all(
        getattr(type(model), name) is getattr(keras.Model, name) for name in ("train_step", "compute_metrics")
    )
    batch_bytes = sum(array[:size].nbytes for array in tf.nest.flatten(data))
    is_worth_it = rows_in(data) >= size * _STEPS_IN_A_CALL and batch_bytes <= _BYTES_OF_A_SMALL_BATCH
    return _STEPS_IN_A_CALL if logs_its_metrics and is_worth_it else 1


def run_epochs(
    model: Model,
    x: Nested,
    y: Nested,
    batch_size: int | None = None,
    epochs: int = 1,
    verbose: int | str = "auto",
    callbacks: Sequence[Any] | None = None,
    validation_split: float = 0.0,
    validation_data: Nested = None,
    shuffle: bool = True,
    class_weight: dict[int, float] | None = None,
    sample_weight: np.ndarray | None = None,
    initial_epoch: int = 0,
    together: int = 1,
) -> Any:
    keras = keras_of(model)
    data: Nested = (x, y) if sample_weight is None else (x, y, sample_weight)
    if validation_split and validation_data is None:
        data, validation_data = _split(data, validation_split)
    if class_weight is not None:
        data = weighted_by_class(data, class_weight)
    steps = -(-rows_in(data) // (batch_size or DEFAULT_BATCH_SIZE))
    hooks = keras.callbacks.CallbackList(
        callbacks,
        add_history=True,
        add_progbar=verbose != 0,
        model=model,
        verbose=verbose,
        epochs=epochs,
        steps=steps,
    )
    model.stop_training, logs = False, None
    hooks.on_train_begin()
    for epoch in range(initial_epoch, epochs):
        model.reset_metrics()
        hooks.on_epoch_begin(epoch)
        training = Batches(keras, model, "train", data, batch_size)
        logs = _train(keras, model, hooks, training, shuffle, together)
        if validation_data is not None:
            validation = Batches(keras, model, "test", tuple(validation_data), batch_size)
            results = _validate(keras, model, hooks, validation)
            logs.update({f"val_{name}": value for name, value in results.items()})
        hooks.on_epoch_end(epoch, logs)
        if model.stop_training:
            break
    if logs:
        model.optimizer.finalize_variable_values(model.trainable_weights)
    hooks.on_train_end(logs)
    return model.history


def as_numbers(logs: dict[str, Any]) -> dict[str, Any]:
    arrays = {name: np.asarray(value) for name, value in logs.items()}
    return {name: array if array.ndim else float(array) for name, array in arrays.items()}


def _split(data: Nested, share: float) -> tuple[Nested, Nested]:
    rows = rows_in(data)
    end = int(rows * (1 - share))
    if not 0 < end < rows:
        raise ValueError(f"validation_split={share} of {rows} rows leaves none for training or validation.")
    return (
        tf.nest.map_structure(lambda array: array[:end], data),
        tf.nest.map_structure(lambda array: array[end:], data),
    )


def _train(keras: Any, model: Model, hooks: Any, batches: Batches, shuffle: bool, together: int) -> Any:
    is_watched, draws_bar = _looks_at_batches(keras, hooks, "train"), hooks.params["verbose"] not in (0, 2)
    together = together if together > 1 and not is_watched and batches.step.can_repeat() else 1
    step = batches.step if together == 1 else batches.train_on_several
    for call, arrays in enumerate(batches.each(shuffle, together)):
        if is_watched:
            hooks.on_train_batch_begin(call)
        logs = step(arrays)
        if is_watched or draws_bar:
            hooks.on_train_batch_end(min((call + 1) * together, hooks.params["steps"]) - 1, as_numbers(logs))
        if model.stop_training:
            break
    return as_numbers(logs)


def _validate(keras: Any, model: Model, hooks: Any, batches: Batches) -> dict[str, Any]:
    is_watched, model.stop_evaluating = _looks_at_batches(keras, hooks, "test"), False
    hooks.on_test_begin()
    model.reset_metrics()
    for number, batch in enumerate(batches.each()):
        if is_watched:
            hooks.on_test_batch_begin(number)
        logs = batches.step(batch)
        if is_watched:
            hooks.on_test_batch_end(number, as_numbers(logs))
        if model.stop_evaluating:
            break
    hooks.on_test_end(as_numbers(logs))
    return as_numbers(logs)


def _looks_at_batches(keras: Any, hooks: Any, kind: str) -> bool:
    """A progress bar does not count: it may skip some."""
    names = [f"on_{part}batch_{moment}" for part in ("", f"{kind}_") for moment in ("begin", "end")]
    return any(
        getattr(getattr(callback, name), "__func__", None) is not getattr(keras.callbacks.Callback, name)
        for callback in hooks.callbacks
        if type(callback) is not keras.callbacks.ProgbarLogger
        for name in names
    )
