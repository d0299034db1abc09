"""Moves a `fit` that has just begun to where an earlier run stopped.

Each Keras can start at an epoch. To start inside one, its loop runs over the finished batches while the
batch hooks are muted and the step function only takes data.
"""

import abc
import contextlib
import functools
import queue
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from ...internals.private import is_keras, private
from ...internals.shapes import Logs, LogValues
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..graph.runtime import GraphRuntime
from ..graph.standalone import StandaloneRuntime
from ..interception import called_through, replaced
from ..loop import Loop
from .fit_call import FitCall
from .shuffling import ArrayOrder


class FitControl(abc.ABC):
    """Call `start_at` from `on_train_begin`, and the methods that pass over data from `on_epoch_begin`."""

    def __init__(self, runtime: Runtime, loop: Loop) -> None:
        self._runtime = runtime
        self._loop = loop
        self._call = FitCall(runtime)
        self._patches = contextlib.ExitStack()
        self._batches_to_pass = 0

    def start_at(self, epoch: int) -> None:
        self._replace_until_undone("_training_state", _StartingPoint(epoch, self._loop))

    def is_running(self) -> bool:
        return self._loop.is_running()

    def undo(self) -> None:
        """Give the model and the callbacks back to Keras."""
        self._patches.close()

    def array_order(self) -> ArrayOrder:
        return ArrayOrder()

    def pass_earlier_shuffles(self, epoch: int) -> None:  # noqa: B027
        """From `on_train_begin`. A dataset that shuffles takes its next seed for each new iterator."""

    def pass_earlier_epochs(self, batches: int) -> None:
        """Drop their batches, if the data goes on from epoch to epoch instead of starting anew."""
        with _running_out_explained():
            self._drop_from_stream(batches)

    def pass_batches(self, batches: int, logs: dict[str, float], then: Callable[[], None]) -> None:
        """Pass over the start of this epoch, whose results were `logs`. `then` runs before the next batch."""
        self._batches_to_pass = batches

        def after_execution(*_: Any, **__: Any) -> None:
            if not self._batches_to_pass:
                self.undo()
                then()

        self._mute_hooks(after_execution)
        self._replace_step(logs)

    def epoch_logs(self, batch_logs: LogValues) -> LogValues:
        """The epoch's results so far."""
        return batch_logs

    def _replace_until_undone(self, name: str, value: Any) -> None:
        self._patches.enter_context(replaced(self._runtime.model, name, value))

    def _mute_hooks(self, after_execution: Callable[..., None]) -> None:
        callbacks = self._call["callbacks"]
        self._patches.enter_context(replaced(callbacks, "on_train_batch_begin", lambda *_, **__: None))
        self._patches.enter_context(replaced(callbacks, "on_train_batch_end", after_execution))

    def _replace_step(self, logs: dict[str, float]) -> None:
        def take_data(_: Any, iterator: Any) -> dict[str, float]:
            batches = min(self._batches_to_pass, self._runtime.steps_per_execution)
            with _running_out_explained():
                _drop(iterator, batches)
            self._batches_to_pass -= batches
            return dict(logs)

        train_function = self._runtime.intercepted("train_function")
        train_function.add(self, take_data, self._loop)
        self._patches.callback(train_function.remove, self)

    @abc.abstractmethod
    def _drop_from_stream(self, batches: int) -> None: ...


class _Keras2Control(FitControl):
    def pass_earlier_shuffles(self, epoch: int) -> None:
        handler = self._call["data_handler"]
        if self._loop.reads_dataset and private(handler, "_adapter").should_recreate_iterator():
            for _ in range(self._call["initial_epoch"], epoch):
                iter(private(handler, "_dataset"))

    def _drop_from_stream(self, batches: int) -> None:
        adapter = private(self._call["data_handler"], "_adapter")
        # Arrays come as one stream of all the epochs. Only a seed makes its order worth repeating.
        repeats_order = getattr(adapter, "_shuffle", False) and tf.compat.v1.get_seed(None)[0] is not None
        if (self._call["steps_per_epoch"] or repeats_order) and not adapter.should_recreate_iterator():
            _drop(self._call["iterator"], batches)


class _Keras3Control(FitControl):
    def start_at(self, epoch: int) -> None:
        private(self._runtime.model, "_initial_epoch")
        self._replace_until_undone("_initial_epoch", _InitialEpoch(epoch, self._loop))

    def pass_earlier_shuffles(self, epoch: int) -> None:
        epochs = self._call["epoch_iterator"]
        length = private(epochs, "_num_batches")
        if self._loop.reads_dataset and length and epochs.steps_per_epoch in (None, length):
            for _ in range(self._call["initial_epoch"], epoch):
                # It hands out its iterator for each step, and reads nothing.
                list(epochs.enumerate_epoch())

    def _drop_from_stream(self, batches: int) -> None:
        epochs = self._call["epoch_iterator"]
        length = private(epochs, "_num_batches")
        if epochs.steps_per_epoch in (None, length):
            return
        # Keras 3.16 starts finite data anew wherever it ends.
        new_iterator = private(epochs, "_get_iterator")
        iterator, seen = iter(new_iterator()), 0
        for _ in range(batches % length if length else batches):
            if next(iterator, None) is None:
                iterator, seen = iter(new_iterator()), 0
                next(iterator)
            seen += 1
        epochs._current_iterator, epochs._steps_seen = iterator, seen


class _GraphControl(FitControl):
    def array_order(self) -> ArrayOrder:
        return ArrayOrder(
            self._call.get("index_array"), "generator" not in self._call and bool(self._call["shuffle"])
        )

    def epoch_logs(self, batch_logs: LogValues) -> LogValues:
        logs = dict(batch_logs)
        for logger in self._base_loggers():
            logger.on_epoch_end(0, logs)
        return logs

    def _base_loggers(self) -> list[Any]:
        """They sum up the epoch's loss."""
        return [
            callback for callback in self._call["callbacks"].callbacks if is_keras(callback, "BaseLogger")
        ]

    def _drop_from_stream(self, batches: int) -> None:
        if self._call["reset_dataset_after_each_epoch"]:
            return
        if "generator" in self._call:
            data = self._call["data"]
            _drop(self._call["generator"], batches % len(data) if is_keras(data, "Sequence") else batches)
        elif self._call["is_dataset"]:
            for _ in range(batches):
                self._take_from_dataset(self._call["ins"])

    def _take_from_dataset(self, inputs: Any) -> None:
        tensors = [value for value in tf.nest.flatten(inputs, expand_composites=True) if tf.is_tensor(value)]
        if tensors and self._call["is_dataset"]:
            self._runtime.session().run(tensors)

    def _mute_hooks(self, after_execution: Callable[..., None]) -> None:
        hook = functools.partial(self._muted_hook, after_execution)
        self._patches.enter_context(replaced(self._call["callbacks"], "_call_batch_hook", hook))

    def _muted_hook(
        self, after_execution: Callable[..., None], mode: str, moment: str, batch: int, logs: Logs = None
    ) -> None:
        if moment == "end":
            for logger in self._base_loggers():
                logger.on_batch_end(batch, logs)
            after_execution()

    def _replace_step(self, logs: dict[str, float]) -> None:
        model = self._runtime.model
        results = [logs.get(name, 0.0) for name in model.metrics_names]

        def take_data(inputs: Any) -> list[float]:
            with _running_out_explained():
                self._take_from_dataset(inputs)
            self._batches_to_pass -= 1
            return list(results)

        self._divert_step(take_data)

    def _divert_step(self, take_data: Callable[[Any], Any]) -> None:
        model = self._runtime.model
        if "generator" not in self._call:
            self._patches.enter_context(self._diverted(self._call["f"], take_data))
            return
        # This loop calls `train_on_batch`, which compiles a new function if the batch brings sample weights.
        make_function = private(model, "_make_train_function")

        def make_and_divert() -> None:
            make_function()
            if self._loop.is_running() and model.train_function not in diverted:
                diverted.append(model.train_function)
                self._patches.enter_context(self._diverted(model.train_function, take_data))

        diverted: list[Any] = []
        self._replace_until_undone("_make_train_function", make_and_divert)

    def _diverted(
        self, function: Any, substitute: Callable[[Any], Any]
    ) -> contextlib.AbstractContextManager[None]:
        return called_through(
            function, lambda call, inputs: (substitute if self._loop.is_running() else call)(inputs)
        )


class _StandaloneControl(_GraphControl):
    """Its loops offer no way to move them, and only a generator's data runs on from epoch to epoch."""

    def start_at(self, epoch: int) -> None:
        self._call["epoch" if "generator" in self._call else "initial_epoch"] = epoch

    def _drop_from_stream(self, batches: int) -> None:
        if "output_generator" in self._call:
            data = self._call["generator"]
            _drop(
                self._call["output_generator"], batches % len(data) if is_keras(data, "Sequence") else batches
            )
        elif "enqueuer" in self._call:
            _drop(_queued(self._call["enqueuer"]), batches)

    def _mute_hooks(self, after_execution: Callable[..., None]) -> None:
        callbacks = self._call["callbacks"]
        if hasattr(callbacks, "_call_batch_hook"):
            return super()._mute_hooks(after_execution)
        for moment in ("begin", "end"):
            hook = functools.partial(self._muted_hook, after_execution, "train", moment)
            self._patches.enter_context(replaced(callbacks, f"on_batch_{moment}", hook))

    def _divert_step(self, take_data: Callable[[Any], Any]) -> None:
        self._patches.enter_context(self._diverted(self._runtime.model.train_function, take_data))

    def _take_from_dataset(self, inputs: Any) -> None:
        """It takes no datasets."""


class _StartingPoint:
    """Answers tf-keras, in both modes. If an exception leaves it on the model, later fits ignore it."""

    def __init__(self, epoch: int, loop: Loop) -> None:
        self._epoch = epoch
        self._loop = loop

    def maybe_load_initial_epoch_from_ckpt(self, initial_epoch: int, mode: str) -> int:
        return self._epoch if mode == "train" and self._loop.is_running() else initial_epoch

    def maybe_load_initial_counters_from_ckpt(self, _: Any, initial_epoch: int, mode: str) -> tuple[int, int]:
        return self.maybe_load_initial_epoch_from_ckpt(initial_epoch, mode), 0


class _InitialEpoch(int):
    """Keras 3 takes it if it is true, which it is for one fit only, even where an exception ends that."""

    _loop: Loop

    def __new__(cls, epoch: int, loop: Loop) -> "_InitialEpoch":
        self = super().__new__(cls, epoch)
        self._loop = loop
        return self

    def __bool__(self) -> bool:
        return self._loop.is_running()


def fit_control(runtime: Runtime) -> FitControl | None:
    """None where the hooks are called by hand."""
    loop = runtime.loop()
    if loop is None:
        return None
    if isinstance(runtime, GraphRuntime):
        return (_StandaloneControl if isinstance(runtime, StandaloneRuntime) else _GraphControl)(
            runtime, loop
        )
    return (_Keras3Control if isinstance(runtime, Keras3Runtime) else _Keras2Control)(runtime, loop)


def _queued(enqueuer: Any) -> Iterator[Any]:
    """The batches of Keras 1's worker thread, which stops without a word."""
    while enqueuer.is_running() or not enqueuer.queue.empty():
        with contextlib.suppress(queue.Empty):
            yield enqueuer.queue.get(timeout=1)


def _drop(iterator: Any, batches: int) -> None:
    for _ in range(batches):
        next(iterator)


@contextlib.contextmanager
def _running_out_explained() -> Iterator[None]:
    try:
        yield
    except (StopIteration, tf.errors.OutOfRangeError) as error:
        raise ValueError(
            "Cannot resume: the training data ended before the batch at which the backup was made. "
            "Pass the data of the earlier run, from its start."
        ) from error
