"""The v2 TensorBoard callback, with the histograms and the projector that v2 dropped."""

import collections
import os
import time
from collections.abc import Sequence
from typing import Any, ClassVar

from ...internals.shapes import Logs, LogValues, Model, Nested
from ...runtimes.batches import BatchMeter
from ...runtimes.observation import Observation
from ...runtimes.step_summaries import StepSummaries
from ...summaries.dialects import EVALUATION_TAG, V2, Dialect
from ...summaries.encodings import TensorEncoding
from ...summaries.histograms import in_parallel
from ...summaries.pooled_histogram import PooledHistogram
from ...summaries.writer import Summary
from ..counting import epoch_length, reaches_multiple, steps_before
from ..profile_window import ProfileWindow
from .base import TensorBoardBase, metrics_in
from .embeddings import Metadata
from .tensor_summaries import TensorSummaries


class TensorBoardV2(TensorBoardBase):
    """Writes `train` and `validation` runs, as the stock callback of the Keras in use does.

    It adds what v2 dropped. Gradients and activations get one histogram an epoch, over all the validation
    batches.

    Args:
        log_dir: A local folder, or any that `tf.io.gfile` can write.
        histogram_freq: Write histograms of the weights in every Nth epoch, from epoch 0. 0 is off.
        write_graph: Whether to write the op graph and Keras's conceptual graph.
        write_images: Whether histogram epochs draw each weight.
        write_steps_per_second: Whether to write the training speed, without validation time.
        update_freq: `"epoch"`, `"batch"`, or a number of batches between batch scalars.
        profile_batch: The batch to profile, or `(start, stop)` or `"start,stop"`, counted from 1 in each
            `fit`. 0 is off. It also writes the step's graph, as `batch_STOP`.
        embeddings_freq: Save projector tensors in every Nth epoch. 0 is off.
        embeddings_metadata: A label file for all layers, or a dict of them by layer name. A path is
            relative to `log_dir` or to the working folder.
        write_grads: Whether histogram epochs add each trainable weight's gradient on the validation
            batches, after the optimizer's clipping.
        write_activations: Whether histogram epochs add the output of each layer call on the validation
            batches.
        embeddings_data: Model inputs, whose layer outputs are the projector's points. Without it, each
            Embedding layer's table is saved.
        embeddings_layer_names: The layers for the projector. Defaults to every Embedding layer, nested ones
            too.
        batch_size: The batch size for `embeddings_data`, and for nothing else.

    Example:

    ```python
    tensorboard = TensorBoardV2("logs/v2", histogram_freq=1, write_grads=True, write_activations=True)
    model.fit(x, y, validation_split=0.2, callbacks=[tensorboard])
    ```
    """

    _dialect: ClassVar[Dialect] = V2
    _encoding: ClassVar[TensorEncoding] = TensorEncoding(V2)
    _backed_up = ("_train_step", "_test_step", "_fit_steps", "_has_trace", "_running_sums")

    def __init__(
        self,
        log_dir: str | os.PathLike[str] = "logs",
        histogram_freq: int = 0,
        write_graph: bool = True,
        write_images: bool = False,
        write_steps_per_second: bool = False,
        update_freq: int | str = "epoch",
        profile_batch: int | str | tuple[int, int] = 0,
        embeddings_freq: int = 0,
        embeddings_metadata: Metadata = None,
        *,
        write_grads: bool = False,
        write_activations: bool = False,
        embeddings_data: Nested = None,
        embeddings_layer_names: Sequence[str] | None = None,
        batch_size: int = 32,
    ) -> None:
        super().__init__(
            log_dir=log_dir,
            histogram_freq=histogram_freq,
            batch_size=batch_size,
            write_graph=write_graph,
            write_grads=write_grads,
            write_images=write_images,
            embeddings_freq=embeddings_freq,
            embeddings_layer_names=embeddings_layer_names,
            embeddings_metadata=embeddings_metadata,
            embeddings_data=embeddings_data,
            update_freq=update_freq,
            profile_batch=profile_batch,
        )
        self.write_steps_per_second = write_steps_per_second
        self.write_activations = write_activations
        self._pools: dict[str, PooledHistogram] = collections.defaultdict(PooledHistogram)
        self._first_test_batch = 0
        self._train_step: int | None = None
        self._test_step = 0
        self._test_meter: BatchMeter | None = None
        self._test_logs: LogValues = {}
        self._batch_began = self._epoch_began = self._last_batch_ended = time.perf_counter()
        self._epoch_steps = self._fit_steps = 0
        self._has_trace = False
        # tf-keras then does not wait for each batch's results. A subclass's own hooks still get numbers.
        self._supports_tf_logs = not self._overrides(
            "on_batch", "on_train_batch", "on_test_batch", base=TensorBoardV2
        )

    @property
    def validation_writer(self) -> Any:
        if self._validation_writer is None:
            self._validation_writer = self._open_writer(V2.validation_run, lazy=True)
        return self._validation_writer

    @validation_writer.setter
    def validation_writer(self, writer: Any) -> None:
        self._validation_writer = writer

    @property
    def _running_sums(self) -> dict[str, tuple[float, float]]:
        return self._meter.means.sums if self._meter and self._meter.means else {}

    @_running_sums.setter
    def _running_sums(self, sums: dict[str, tuple[float, float]]) -> None:
        if sums and (means := self._batch_meter().means):
            means.sums = sums

    # The stock callback's names, which its subclasses use.
    _train_writer = property(lambda self: self.writer)
    _val_writer = property(lambda self: self.validation_writer)

    def set_model(self, model: Model) -> None:
        super().set_model(model)
        self._train_step, self._test_step, self._validation_writer = None, 0, None
        self._profile = ProfileWindow(self._profile.steps, self._warner)
        self._fit_steps, self._has_trace = 0, False
        if self.write_graph and self._is_chief:
            with self._warner.instead_of_failing("the model's architecture"):
                self._write_architecture()
        # tf-keras picks its test function before any test hook runs.
        if self._writes_batches and self._loop is not None and self._loop.entry != "predict":
            self._layer_summaries("test")

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self._train_step, self._test_step = None, 0

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch_steps, self._epoch_began = 0, time.perf_counter()
        self._catch_up()
        self._pools.clear()
        self._has_epoch_histograms = False
        super().on_epoch_begin(epoch, logs)

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        done = self._steps_done(batch)
        self._profile_next(self._fit_steps)
        if self._loop is not None:
            self._batch_meter().begin(batch, measure=False)
            if self._writes_batches:
                self._request(self._layer_summaries("train"), done)
                self._request(self._summary_ops(), done)
            elif batch == ((epoch_length(self.params, self._loop) or 0) or 1) - 1:
                self._summary_ops().request(self._epoch)
        self._batch_began = time.perf_counter()
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._meter is not None:
            measured = self._meter.end(batch, logs)
            logs = measured.running_logs
            if measured.steps > 1:
                logs["num_steps"] = measured.steps
            self._write_recorded(self._summary_ops(), self.writer, measured.steps)
            if self._writes_batches:
                self._write_recorded(self._layer_summaries("train"), self.writer, measured.steps)
        self.on_batch_end(batch, logs)
        self._write_graph_if_ready()

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        self._last_batch_ended = time.perf_counter()
        done, steps = self._steps_done(batch), (logs or {}).get("num_steps", 1)
        self._train_step = done + steps
        self._epoch_steps += steps
        self._fit_steps += steps
        if self._writes_batches and self._is_due(done, steps):
            scalars = metrics_in(logs)
            if self.write_steps_per_second:
                scalars["steps_per_second"] = _rate(steps, self._last_batch_ended - self._batch_began)
            self._write_scalars(self.writer, {V2.batch_tag(k): v for k, v in scalars.items()}, done + steps)
        self._profile.after(self._fit_steps)
        self._write_trace_if_due()

    def on_test_begin(self, logs: Logs = None) -> None:
        super().on_test_begin(logs)
        self._test_logs = {}
        self._test_meter = None if self._loop is None else self._runtime.batch_meter()

    def on_test_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self._first_test_batch = batch
        if self._writes_batches:
            self._request(self._layer_summaries("test"), self._test_step)

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._test_meter is None:
            return
        self._test_logs = self._test_meter.end(batch, logs).running_logs
        steps = batch - self._first_test_batch + 1
        self._test_step += steps
        if self._writes_batches:
            self._write_recorded(self._layer_summaries("test"), self.validation_writer, steps)

    def on_test_end(self, logs: Logs = None) -> None:
        # Graph mode gives this hook no logs.
        results = metrics_in(logs or self._test_logs)
        iterations = self._runtime.iterations() if self._sees_model and results else None
        if iterations is not None:
            scalars = {EVALUATION_TAG.format(key): value for key, value in results.items()}
            self._write_scalars(self.validation_writer, scalars, iterations)
            self._each_writer("flush")
        self._end_unless_training()

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch
        self._detach_observer()
        self._summary_ops().rest()
        self._write_graph_if_ready()
        scalars = metrics_in(logs)
        if self._sees_model:
            with self._warner.instead_of_failing("the learning rate"):
                rate = self._runtime.logged_learning_rate()
                if rate is not None:
                    scalars.setdefault("learning_rate", rate)
        if self.write_steps_per_second:
            scalars["steps_per_second"] = _rate(self._epoch_steps, self._last_batch_ended - self._epoch_began)
        for key, value in scalars.items():
            run, tag = V2.epoch_scalar(key)
            self._write_scalars(
                self.writer if run == V2.train_run else self.validation_writer, {tag: value}, epoch
            )
        if self._is_histogram_epoch(epoch):
            with self._warner.instead_of_failing("histograms"), self._storage:
                self._write_histograms(epoch)
        self._each_writer("flush")
        self._save_embeddings(epoch)

    def _implements_train_batch_hooks(self) -> bool:
        has_own = self._overrides("on_batch", "on_train_batch", base=TensorBoardV2)
        return has_own or self._writes_batches or self.write_steps_per_second or self._profile.is_pending

    def _write_logs(self, logs: Logs, index: int) -> None:
        """Write each entry as a scalar of the train run, with its key as the tag."""
        self._write_scalars(self.writer, metrics_in(logs), index)
        self._each_writer("flush")

    def _write_architecture(self) -> None:
        model_json = self._runtime.model_json()
        if model_json is not None:
            summary = Summary()
            self._encoding.keras_model(summary, model_json)
            self.writer.add_summary(summary, 0)

    def _write_trace_if_due(self) -> None:
        profiled = self._profile.steps
        if self._has_trace or not profiled or self._fit_steps < profiled.start or not self._sees_model:
            return
        self._has_trace = True
        with self._warner.instead_of_failing("the profiled step's graph"), self._storage:
            summary = Summary()
            self._encoding.trace(summary, f"batch_{profiled[-1]}", self._runtime.op_graph())
            self.writer.add_summary(summary, profiled[-1])

    def _steps_done(self, batch: int) -> int:
        """A fit counts from zero, and a resumed one from where the earlier run stopped."""
        if self._train_step is None:
            self._train_step = 0
            if self._loop is not None:
                self._train_step = steps_before(self._epoch, batch, self.params, self._runtime)
        return self._train_step

    def _is_due(self, done: int, steps: int) -> bool:
        return reaches_multiple(done + steps, steps, self.update_freq)

    def _summary_ops(self) -> StepSummaries:
        return self._recorded("ops", lambda: self._runtime.summary_ops())

    def _request(self, source: StepSummaries, done: int) -> None:
        if self._is_due(done, self._steps_per_execution):
            source.request(done + 1)

    def _write_recorded(self, source: StepSummaries, writer: Any, steps: int) -> None:
        for batch_step, step, summary in source.take(steps):
            if not self._writes_batches or batch_step % self.update_freq == 0:
                with self._storage:
                    writer.add_summary(summary, step)

    def _observes_batches(self, epoch: int) -> bool:
        return self._is_histogram_epoch(epoch) and (self.write_grads or self.write_activations)

    def _attach_observer(self) -> None:
        if self._observes_batches(self._epoch):
            observer = self._current_observer(
                weights=False, gradients=self.write_grads, activations=self.write_activations
            )
            observer.attach(deliver=lambda summary: None)

    def _write_histograms(self, epoch: int) -> None:
        summary = self._tensor_summaries().of_weights(self.write_images)
        for name, pool in self._pools.items():
            self._encoding.buckets(summary, name, pool.result())
        if self._observes_batches(epoch) and not self._has_epoch_histograms:
            self._warn_of_no_batches()
        self._pools.clear()
        self.writer.add_summary(summary, epoch)

    def _histogram_step(self) -> int:
        return self._epoch

    def _summarize(self, tensors: TensorSummaries, observation: Observation) -> bytes:
        self._has_epoch_histograms = True
        pairs = [(self._pools[name], values) for name, values in tensors.batch_values(observation).items()]
        in_parallel(lambda pair: pair[0].add(pair[1]), pairs, sum(values.size for _, values in pairs))
        return b""


def _rate(steps: int, seconds: float) -> float:
    return steps / seconds if seconds > 0 else 0.0
