"""What the TensorBoard callbacks of every dialect share."""

import abc
import numbers
import os
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from ...errors import Warner
from ...internals.shapes import Logs, LogValues, Model, Nested
from ...runtimes.batches import BatchMeter
from ...runtimes.loop import Loop
from ...runtimes.observation import Observation, ObservationRequest, Observer
from ...runtimes.step_summaries import StepSummaries
from ...runtimes.structure import is_model
from ...summaries.dialects import BOOKKEEPING_KEYS, Dialect
from ...summaries.encodings import Encoding
from ...summaries.writer import STORAGE_ERRORS, EventWriter, SilentWriter, StorageGuard, Summary
from .. import arguments
from ..base import Callback
from ..profile_window import ProfileWindow
from .embeddings import Embeddings, Metadata
from .tensor_summaries import TensorSummaries


class TensorBoardBase(Callback, abc.ABC):
    """Subclasses from old scripts skip any of the hooks, so no hook relies on another having run."""

    _dialect: ClassVar[Dialect]
    _encoding: ClassVar[Encoding]
    _chief_worker_only = True
    _backed_up: ClassVar[tuple[str, ...]] = ("_projector_checkpoints",)

    def __init__(
        self,
        log_dir: str | os.PathLike[str] = "./logs",
        histogram_freq: int = 0,
        batch_size: int = 32,
        write_graph: bool = True,
        write_grads: bool = False,
        write_images: bool = False,
        embeddings_freq: int = 0,
        embeddings_layer_names: Sequence[str] | None = None,
        embeddings_metadata: Metadata = None,
        embeddings_data: Nested = None,
        update_freq: int | str = "epoch",
        profile_batch: int | str | tuple[int, int] = 2,
    ) -> None:
        """The order and the defaults are those of tf.keras 1.15."""
        self.log_dir = arguments.folder("log_dir", log_dir)
        self.histogram_freq = arguments.frequency("histogram_freq", histogram_freq)
        self.batch_size = arguments.whole_number("batch_size", 32 if batch_size is None else batch_size, 1)
        self.write_graph = write_graph
        self.write_grads = write_grads
        self.write_images = write_images
        self.embeddings_freq = arguments.frequency("embeddings_freq", embeddings_freq)
        self.embeddings_layer_names = embeddings_layer_names
        self.embeddings_metadata = embeddings_metadata
        self.embeddings_data = embeddings_data
        counts_samples = self._dialect.update_freq_unit == "sample"
        self.update_freq: Any = arguments.update_frequency(update_freq, minimum=0 if counts_samples else 1)
        self._warner = Warner()
        self._storage = StorageGuard(self.log_dir, self._warner)
        self._profile = ProfileWindow(arguments.batch_range(profile_batch), self._warner)
        self._writer: Any = None
        self._validation_writer: Any = None
        self._graph_writer: EventWriter | None = None
        self._embeddings: Embeddings | None = None
        self._tensors: TensorSummaries | None = None
        self._observer: Observer | None = None
        self._observer_serves: object = None
        self._loop: Loop | None = None
        self._meter: BatchMeter | None = None
        self._step_summaries: dict[str, StepSummaries] = {}
        self._steps_per_execution = 1
        self._is_chief = True
        self._epoch = 0
        self._has_epoch_histograms = False
        # A model without an input shape gets its weights in its first batch.
        self._awaits_weights = False

    @property
    def writer(self) -> Any:
        """Every summary goes through this, so that a replacement sees them all."""
        if self._writer is None:
            self._writer = self._open_writer(self._dialect.train_run)
        return self._writer

    @writer.setter
    def writer(self, writer: Any) -> None:
        self._writer = writer

    @property
    def _projector_checkpoints(self) -> list[str]:
        return [] if self._embeddings is None else self._embeddings.files.saved

    @_projector_checkpoints.setter
    def _projector_checkpoints(self, names: list[str]) -> None:
        if self._embeddings is not None:
            self._embeddings.files.take_over(names)

    def set_model(self, model: Model) -> None:
        self._end_loop()
        self.model = model
        self._is_chief = not self._has_keras_model or self._runtime.is_chief
        self._begin_loop()
        self._init_writer(model)
        self._embeddings = None
        if self.embeddings_freq and self._is_chief:
            self._embeddings = Embeddings(
                self._runtime,
                str(self.log_dir),
                self._run_folder(self._dialect.train_run),
                self.embeddings_layer_names,
                self.embeddings_metadata,
                self.embeddings_data,
                self.batch_size,
            )

    def on_train_begin(self, logs: Logs = None) -> None:
        self._begin_loop()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch
        self._awaits_weights = self._is_histogram_epoch(epoch) and not self.model.built
        self._start_observing()

    def on_test_begin(self, logs: Logs = None) -> None:
        self._catch_up()
        if self._awaits_weights:
            self._awaits_weights = False
            self._start_observing()

    def on_train_end(self, logs: Logs = None) -> None:
        self._end_loop()
        self._each_writer("close")

    def on_predict_end(self, logs: Logs = None) -> None:
        self._end_unless_training()

    def _init_writer(self, model: Model) -> None:
        if isinstance(self._writer, EventWriter):
            self._writer.flush()
        self.writer = self._open_writer(self._dialect.train_run)
        self._graph_writer = self.writer if self.write_graph and self._is_chief else None
        self._write_graph_if_ready()

    def _run_folder(self, run: str) -> str:
        return f"{str(self.log_dir).rstrip('/')}/{run}" if run else str(self.log_dir)

    def _open_writer(self, run: str, lazy: bool = False) -> EventWriter:
        folder = self._run_folder(run)
        if not self._is_chief:
            return SilentWriter(folder)
        try:
            return EventWriter(folder, lazy=lazy, warner=self._warner)
        except STORAGE_ERRORS as error:
            raise ValueError(f"Cannot write to log_dir={self.log_dir!r}: {error}") from error

    def _each_writer(self, action: str) -> None:
        for writer in (self._writer, self._validation_writer):
            if writer is not None:
                with self._storage:
                    getattr(writer, action)()

    def _before_backup(self) -> None:
        self._each_writer("flush")

    def _begin_loop(self) -> None:
        if self._has_keras_model:
            self._loop = self._runtime.loop()
            self._steps_per_execution = self._runtime.steps_per_execution

    def _end_loop(self) -> None:
        self._profile.stop()
        self._detach_observer()
        for resource in (self._meter, *self._step_summaries.values()):
            if resource is not None:
                resource.close()
        self._loop, self._meter, self._step_summaries, self._awaits_weights = None, None, {}, False

    def _end_unless_training(self) -> None:
        """`evaluate` and `predict` have no `on_train_end` to release the model and the files."""
        if self._loop is not None and self._loop.entry != "fit":
            self._end_loop()
            self._each_writer("close")

    @property
    def _writes_batches(self) -> bool:
        return bool(self.update_freq != "epoch")

    @property
    def _has_keras_model(self) -> bool:
        """Reinforcement learning libraries pass their agent instead, for its scalars alone."""
        return is_model(self.model)

    @property
    def _sees_model(self) -> bool:
        return self._has_keras_model and self._is_chief

    def _batch_meter(self) -> BatchMeter:
        if self._meter is None:
            self._meter = self._runtime.batch_meter()
        return self._meter

    def _profile_next(self, batches_done: int) -> None:
        if self._profile.is_pending and self._is_chief:
            steps = range(batches_done + 1, batches_done + 1 + self._steps_per_execution)
            in_run = self._has_keras_model and self._runtime.profiles_in_train_run
            self._profile.before(
                steps, self._run_folder(self._dialect.train_run if in_run else ""), self._loop
            )

    def _write_scalars(self, writer: Any, values: dict[str, Any], step: int) -> None:
        with self._storage:
            for tag, value in values.items():
                try:
                    number = _as_number(value)
                except Exception as error:
                    self._warner.once(tag, f"{tag} is not logged: {error}")
                    continue
                summary = Summary()
                self._encoding.scalar(summary, tag, number)
                writer.add_summary(summary, step)

    def _write_graph_if_ready(self) -> None:
        """An eager model has a graph only once its first step has been traced."""
        if self._graph_writer is None or not self._has_keras_model:
            return
        writer, self._graph_writer = self._graph_writer, None
        with self._warner.instead_of_failing("the graph"):
            graph = self._runtime.op_graph()
            if graph is None:
                self._graph_writer = writer
            else:
                writer.add_graph(graph)
                writer.flush()

    def _recorded(self, source: str, create: Callable[[], StepSummaries]) -> StepSummaries:
        if source not in self._step_summaries:
            self._step_summaries[source] = StepSummaries()
            if self._sees_model and self._loop is not None:
                with self._warner.instead_of_failing("the model's own summaries"):
                    self._step_summaries[source] = create()
        return self._step_summaries[source]

    def _layer_summaries(self, phase: str) -> StepSummaries:
        return self._recorded(phase, lambda: self._runtime.layer_summaries(phase, self._warner))

    def _is_histogram_epoch(self, epoch: int) -> bool:
        return bool(self.histogram_freq) and epoch % self.histogram_freq == 0 and self._sees_model

    def _tensor_summaries(self) -> TensorSummaries:
        return TensorSummaries(
            self._runtime, self._dialect, self._encoding, self._warner, self._histogram_step
        )

    def _current_observer(self, *, weights: bool, gradients: bool, activations: bool) -> Observer:
        """The observer is kept while it fits the model, because a graph keeps every op that it was given."""
        tensors = self._tensors = self._tensor_summaries()
        request = ObservationRequest(
            weights=tensors.weights if weights else (),
            gradients=[weight for weight in tensors.weights if weight.trainable and gradients],
            activations=activations,
            summarize=self._summarize_safely,
            shares_summary_ops=not self._dialect.train_run,
            may_lag=not self._follows_validation_batches(),
        )
        serves = self._runtime.observer_identity(request)
        if self._observer is None or serves != self._observer_serves:
            self._detach_observer()
            self._observer, self._observer_serves = self._runtime.observer(request, self._warner), serves
        return self._observer

    def _start_observing(self) -> None:
        if self._is_histogram_epoch(self._epoch):
            with self._warner.instead_of_failing("histograms"):
                self._attach_observer()

    def _follows_validation_batches(self) -> bool:
        """Whether code of the user's may count on a batch's histograms being written when the batch ends."""
        return False

    def _catch_up(self) -> None:
        if self._observer is not None:
            self._observer.catch_up()

    def _detach_observer(self) -> None:
        if self._observer is not None:
            self._observer.detach()

    def _summarize_safely(self, observation: Observation) -> bytes:
        with self._warner.instead_of_failing("histograms"):
            assert self._tensors is not None
            return self._summarize(self._tensors, observation)
        return b""

    def _warn_of_no_batches(self) -> None:
        cause = self._runtime.why_unobservable() or "an epoch had no validation batches"
        self._warner.once(
            "no batches", f"Only weight histograms are written, no gradients or activations: {cause}."
        )

    def _save_embeddings(self, epoch: int) -> None:
        if self._embeddings is not None and self.embeddings_freq and epoch % self.embeddings_freq == 0:
            with self._warner.instead_of_failing("embeddings"):
                if points := self._embeddings.points():
                    with self._storage:
                        self._embeddings.files.save(points, epoch)

    @abc.abstractmethod
    def _attach_observer(self) -> None: ...

    @abc.abstractmethod
    def _histogram_step(self) -> int: ...

    @abc.abstractmethod
    def _summarize(self, tensors: TensorSummaries, observation: Observation) -> bytes: ...


def metrics_in(logs: Logs) -> LogValues:
    return {str(key): value for key, value in (logs or {}).items() if key not in BOOKKEEPING_KEYS}


def _as_number(value: Any) -> float:
    if isinstance(value, float | numbers.Real) or (
        isinstance(value, tf.Tensor) and value.shape.rank == 0 and value.dtype.is_floating
    ):
        return float(value)
    array = np.asarray(value.numpy() if hasattr(value, "numpy") else value, dtype=object)
    if array.size != 1 or isinstance(array.item(), str | bytes) or not hasattr(array.item(), "__float__"):
        raise ValueError(f"expected one number, received {value!r:.80}.")
    return float(array.item())
