"""Gives our callbacks the hooks and the extra fetches that Keras lacked before 2.2.5 and 2.3."""

import itertools
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
import wrapt

from ...callbacks.base import Callback
from ...internals.frames import is_users, stack
from ...internals.patching import Function, around, wrap
from ...internals.shapes import Logs, Model, Tensor
from ...runtimes.interception import called_through
from ...runtimes.loop import STANDALONE_LOOPS


class _WithLaterHooks(wrapt.ObjectProxy):
    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self.__wrapped__.on_train_batch_begin(batch, logs)

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        self.__wrapped__.on_train_batch_end(batch, logs)


def apply(keras: ModuleType) -> None:
    has_later_hooks = hasattr(keras.callbacks.Callback, "on_test_begin")
    if not has_later_hooks:
        _call_training_hooks(keras.callbacks.CallbackList)
    if function_class := getattr(keras.backend.tensorflow_backend, "Function", None):
        _allow_fetch_callbacks(function_class)

    def validate(evaluate: Function, model: Model, *args: Any, **kwargs: Any) -> Any:
        return _evaluate(evaluate, model, args, kwargs, [] if has_later_hooks else _listeners())

    model_class = keras.models.Model
    wrap(model_class, "evaluate_generator", validate)
    if arrays := getattr(keras.engine, "training_arrays", None):
        wrap(arrays, "test_loop", validate)
    else:
        wrap(model_class, "_test_loop", validate)


def _call_training_hooks(callback_list: type) -> None:
    @around(callback_list, "set_model")
    def adapt_ours(set_model: Function, callbacks: Any, model: Model) -> None:
        callbacks.callbacks[:] = [
            _WithLaterHooks(callback) if issubclass(type(callback), Callback) else callback
            for callback in callbacks.callbacks
        ]
        set_model(callbacks, model)


def _listeners() -> list[_WithLaterHooks]:
    """Our callbacks, if it is a running fit that asks for this evaluation."""
    for frame in stack():
        if is_users(frame.f_globals) or "callbacks" in str(frame.f_globals.get("__name__")).split("."):
            break
        if frame.f_code.co_name in STANDALONE_LOOPS:
            return [
                each for each in frame.f_locals["callbacks"].callbacks if isinstance(each, _WithLaterHooks)
            ]
    return []


def _evaluate(
    evaluate: Function, model: Model, args: Sequence[Any], kwargs: Any, listeners: list[_WithLaterHooks]
) -> Any:
    if not hasattr(model, "test_function"):  # not compiled, as Keras is about to say
        return evaluate(model, *args, **kwargs)
    model._make_test_function()
    batches = itertools.count()

    def run_batch(function: Function, inputs: Sequence[Any]) -> list[Any]:
        shape = getattr(inputs[0], "shape", None) if inputs else None
        batch = next(batches)
        logs = {"batch": batch, "size": shape[0] if isinstance(shape, tuple) and shape else 1}
        for listener in listeners:
            listener.on_test_batch_begin(batch, logs)
        # NumPy 1 summed these in double precision.
        results = [np.float64(r) if isinstance(r, np.floating) else r for r in function(inputs)]
        for listener in listeners:
            listener.on_test_batch_end(
                batch, {**logs, **dict(zip(model.metrics_names, results, strict=False))}
            )
        return results

    for listener in listeners:
        listener.on_test_begin({})
    with called_through(model.test_function, run_batch):
        results = evaluate(model, *args, **kwargs)
    for listener in listeners:
        listener.on_test_end({})
    return results


def _allow_fetch_callbacks(function_class: Any) -> None:
    """As in tf.keras, each key of `fetch_callbacks` is computed in the same run, for its callback."""
    function_class.fetch_callbacks = property(lambda function: vars(function).setdefault("_extra", {}))

    @around(function_class, "__call__")
    def fetch_too(call: Function, function: Any, inputs: Sequence[Any]) -> list[Any]:
        extra: dict[Tensor, Function] = dict(function.fetch_callbacks)
        if list(extra) != vars(function).get("_planned_extra", []):
            function._planned_extra, function._callable_fn = list(extra), None
        if not extra:
            return call(function, inputs)
        outputs, function.outputs = function.outputs, [*function.outputs, *extra]
        try:
            results = call(function, inputs)
        finally:
            function.outputs = outputs
        for receive, value in zip(extra.values(), results[len(outputs) :], strict=True):
            receive(value)
        return results[: len(outputs)]
