"""The TensorBoard callback of tf.keras 1.15, for every runtime."""

from typing import Any, ClassVar

from ...internals.shapes import Logs, Model
from ...runtimes.observation import Observation, Observer
from ...summaries.dialects import V1, Dialect
from ...summaries.encodings import Encoding, FieldEncoding
from ...summaries.writer import Summary
from .base import TensorBoardBase, metrics_in
from .tensor_summaries import TensorSummaries


class TensorBoard(TensorBoardBase):
    """Writes the logs that TensorFlow 1.15 wrote, in graph mode, in eager tf-keras and in Keras 3.

    Args:
        log_dir: A local folder, or any that `tf.io.gfile` can write.
        histogram_freq: Write histograms of weights and activations in every Nth epoch, from epoch 0, for
            each validation batch. 0 is off.
        batch_size: The batch size for `embeddings_data`, and for nothing else.
        write_graph: Whether to write the op graph; in eager runtimes, that of the traced training step.
        write_grads: Whether histogram epochs add each trainable weight's gradient on the validation
            batches, after the optimizer's clipping.
        write_images: Whether histogram epochs draw each weight.
        embeddings_freq: Save projector tensors in every Nth epoch. 0 is off.
        embeddings_layer_names: The layers for the projector. Defaults to every Embedding layer, nested ones
            too.
        embeddings_metadata: A label file for all layers, or a dict of them by layer name. A path is
            relative to `log_dir` or to the working folder.
        embeddings_data: Model inputs, whose layer outputs are the projector's points. Without it, each
            Embedding layer's table is saved.
        update_freq: `"epoch"`, `"batch"`, or a number of samples between batch scalars.
        profile_batch: The batch to profile, or `(start, stop)` or `"start,stop"`, counted from 1. 0 is off.

    Example:

    ```python
    tensorboard = TensorBoard("logs/v1", histogram_freq=1, write_grads=True)
    model.fit(x, y, validation_split=0.2, callbacks=[tensorboard])
    ```
    """

    _dialect: ClassVar[Dialect] = V1
    _encoding: ClassVar[Encoding] = FieldEncoding(V1)
    _backed_up = (
        *("_total_batches_seen", "_total_val_batches_seen"),
        *("_samples_seen", "_samples_seen_at_last_write", "_largest_size"),
    )

    # Old subclasses read and set these four, under these names.
    _total_batches_seen = 0
    _total_val_batches_seen = 0
    _samples_seen = 0
    _samples_seen_at_last_write = 0

    _replaced_merged: Any = None
    _is_validating = False
    _weights_summary: bytes | None = None
    _largest_size = 0

    @property
    def merged(self) -> Any:
        """Gives a batch's serialized Summary: a tensor in graph mode, else a function of `(x, y)`."""
        if self._replaced_merged is not None or self._observer is None:
            return self._replaced_merged
        return self._observer.merged

    @merged.setter
    def merged(self, merged: Any) -> None:
        self._replaced_merged = merged

    def set_model(self, model: Model) -> None:
        super().set_model(model)
        self._replaced_merged = None
        if self._sees_model:
            with self._warner.instead_of_failing("histograms"):
                self._histogram_observer()

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._catch_up()
        self._has_epoch_histograms = self._is_validating = False
        super().on_epoch_begin(epoch, logs)

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self._profile_next(self._total_batches_seen)
        if self._loop is not None:
            measure = self._writes_batches or self._overrides("on_batch", "on_train_batch", base=TensorBoard)
            self._batch_meter().begin(batch, measure)
            if self._writes_batches:
                layer_summaries = self._layer_summaries("train")
                if not self._largest_size or self._is_batch_due(self._largest_size):
                    layer_summaries.request(self._total_batches_seen + 1)
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        """Give `on_batch_end` the logs of TensorFlow 1: with the batch's size, and its own loss."""
        if self._loop is not None and self._meter is not None:
            measured = self._meter.end(batch, logs)
            size = measured.steps if self._loop.reads_dataset else measured.size
            logs = {"batch": batch, **measured.logs, "size": size}
            if measured.steps > 1:
                logs["num_steps"] = measured.steps
            self._largest_size = max(self._largest_size, size)
            if self._writes_batches:
                self._write_layer_summaries(measured.steps, size)
        self._write_graph_if_ready()
        self.on_batch_end(batch, logs)

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        logs = logs or {}
        is_due = self._writes_batches and self._is_batch_due(logs.get("size", 1))
        self._samples_seen += logs.get("size", 1)
        self._total_batches_seen += logs.get("num_steps", 1)
        if is_due:
            self._write_batch(logs)
            self._samples_seen_at_last_write = self._samples_seen
        self._profile.after(self._total_batches_seen)
        if self._loop is None:
            # A loop written by hand may call no other batch hook.
            self._profile_next(self._total_batches_seen)

    def on_test_begin(self, logs: Logs = None) -> None:
        super().on_test_begin(logs)
        self._is_validating, self._weights_summary = True, None

    def on_test_end(self, logs: Logs = None) -> None:
        self._catch_up()
        self._is_validating, self._weights_summary = False, None
        self._end_unless_training()

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._catch_up()
        self._epoch = epoch
        self._write_graph_if_ready()
        if self._is_histogram_epoch(epoch):
            with self._warner.instead_of_failing("histograms"):
                self._finish_histograms()
        self._detach_observer()
        self._has_epoch_histograms = False
        self._write_epoch(logs, self._samples_seen if self._writes_batches else epoch)
        self._save_embeddings(epoch)

    def _write_batch(self, logs: Logs) -> None:
        scalars = {self._dialect.batch_tag(key): value for key, value in metrics_in(logs).items()}
        self._write_custom_summaries(self._total_batches_seen - 1, scalars)

    def _write_epoch(self, logs: Logs, step: int) -> None:
        scalars = {self._dialect.epoch_scalar(key)[1]: value for key, value in metrics_in(logs).items()}
        self._write_custom_summaries(step, scalars)

    def _write_custom_summaries(self, step: int, logs: Logs = None) -> None:
        """Write each entry as a scalar, with its key as the tag."""
        self._write_scalars(self.writer, logs or {}, step)
        with self._storage:
            self.writer.flush()

    def _write_logs(self, logs: Logs, index: int) -> None:
        """Standalone Keras's name and argument order for the same."""
        self._write_custom_summaries(index, metrics_in(logs))

    def _fetch_callback(self, summary: Any) -> None:
        with self._storage:
            self.writer.add_summary(summary, self._histogram_step())
        self._total_val_batches_seen += 1

    def _histogram_step(self) -> int:
        return self._total_val_batches_seen

    def _is_batch_due(self, size: int) -> bool:
        return bool(self._samples_seen + size - self._samples_seen_at_last_write >= self.update_freq)

    def _write_layer_summaries(self, steps: int, size: int) -> None:
        recorded = self._layer_summaries("train").take(steps)
        if not recorded or not self._is_batch_due(size):
            return
        # Within one execution, count back from its last batch, which is the one whose scalars are written.
        last, stride = self._total_batches_seen + steps, max(1, -(-self.update_freq * steps // size))
        with self._storage:
            for batch_step, step, summary in recorded:
                if (last - batch_step) % stride == 0:
                    self.writer.add_summary(summary, step)

    def _follows_validation_batches(self) -> bool:
        return self._overrides("on_test_batch")

    def _histogram_observer(self) -> Observer:
        is_on = bool(self.histogram_freq)
        return self._current_observer(weights=is_on, gradients=is_on and self.write_grads, activations=is_on)

    def _attach_observer(self) -> None:
        self._histogram_observer().attach(self._deliver, self._replaced_merged)

    def _deliver(self, summary: bytes) -> None:
        self._has_epoch_histograms = True
        self._fetch_callback(summary)

    def _finish_histograms(self) -> None:
        """Weights need no data, so an epoch without validation batches still has theirs."""
        if self._has_epoch_histograms:
            return
        self._warn_of_no_batches()
        step = self._total_val_batches_seen
        self._fetch_callback(self._tensor_summaries().of_weights(self.write_images).SerializeToString())
        if self._loop is not None and self._loop.has_validation and not self._runtime.why_unobservable():
            # TensorFlow 1.15 wrote nothing in this epoch; later ones keep the steps that it gave them.
            self._total_val_batches_seen = step

    def _summarize(self, tensors: TensorSummaries, observation: Observation) -> bytes:
        # Weights stand still during a validation pass, so they are summarized once for all its batches.
        if self._weights_summary is None or not self._is_validating:
            weights = tensors.of_weights(self.write_images, observation.read_weights())
            self._weights_summary = weights.SerializeToString()
        summary = Summary()
        self._encoding.histograms(summary, tensors.batch_values(observation))
        return self._weights_summary + summary.SerializeToString()
