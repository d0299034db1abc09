"""Keras 2.2.4's `fit`, `evaluate` and `predict`, and their generator forms.

`fit` ends in tf-keras's own, with the user's data and `shuffle`. The old order of batches comes in below it.
"""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src.utils.generic_utils import Progbar

from ...old_apis import idioms
from .. import notice
from ..errors import GraphOnlyError
from . import batches, feeding
from .batches import DEFAULT_BATCH_SIZE, Batch
from .keras1 import accepts_keras1
from .old_logs import Averages, OldLogs, ProgbarLogger


def _unpacked(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else results


def _fetching(
    max_queue_size: int = 10, workers: int = 1, use_multiprocessing: bool = False
) -> dict[str, Any]:
    return {"max_queue_size": max_queue_size, "workers": workers, "use_multiprocessing": use_multiprocessing}


class Fitting:
    """Part of our Model."""

    gives_old_logs = True
    _feed: Any = None

    def _inputs_from(self: Any, x: Any) -> list[Any]:
        if not (self._is_graph_mode or tf.executing_eagerly_outside_functions()):
            raise GraphOnlyError.about("Using a model inside `graph.as_default()`", "remove the `with`")
        if not self.inputs:
            self._build_for(batches.as_arrays(x, None, "input"))
        return batches.as_arrays(
            x, self._feed_input_names if self._is_graph_mode else self.input_names, "input"
        )

    def _batch(
        self: Any, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None
    ) -> Batch:
        if self._compile_arguments is None:
            raise RuntimeError("A model must be compiled before it is trained or evaluated.")
        inputs = self._inputs_from(x)
        if self._objective is None:
            self._compile_now()
        return batches.as_batch(inputs, self._objective, y, sample_weight, class_weight)

    def _batch_from_item(self, item: Any, class_weight: Any = None) -> Batch:
        if not isinstance(item, tuple | list) or len(item) not in (2, 3):
            raise ValueError(f"A generator must yield (x, y) or (x, y, sample_weight), not {item!r:.200}")
        return self._batch(*item, class_weight=class_weight)  # type: ignore[misc]

    def _batch_size_ahead(self) -> int:
        return int(self._feed.size)

    def _select_training_loop(self, inputs: Any) -> Any:
        return feeding.GraphLoop()

    def train_on_batch(
        self: Any, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None
    ) -> Any:
        return _unpacked(self._step("train_on_batch", self._batch(x, y, sample_weight, class_weight)))

    def test_on_batch(self: Any, x: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return _unpacked(self._step("test_on_batch", self._batch(x, y, sample_weight)))

    def predict_on_batch(self: Any, x: Any) -> Any:
        inputs = self._inputs_from(x)
        fed = self._dense(inputs) or None if self._is_graph_mode else self._tensors(Batch(inputs, [], []))[0]
        return _unpacked(tf.nest.flatten(super().predict_on_batch(fed)))  # type: ignore[misc]

    @accepts_keras1
    def fit(
        self: Any,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int = 1,
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool | str = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_freq: int = 1,
        **fetching: Any,
    ) -> Any:
        common = {
            "epochs": epochs,
            "verbose": verbose,
            "callbacks": callbacks,
            "initial_epoch": initial_epoch,
        }
        common.update(
            validation_data=validation_data,
            validation_steps=validation_steps,
            validation_freq=validation_freq,
        )
        if batches.is_generator(x):
            return self._fit_generator(
                x, steps_per_epoch, class_weight, shuffle, _fetching(**fetching), **common
            )
        _fetching(**fetching)
        data = self._batch(x, y, sample_weight, class_weight)
        if steps_per_epoch is None and not data.has_arrays:
            raise ValueError("`fit` needs arrays, or `steps_per_epoch` if the data comes from tensors.")
        batch_size = None if steps_per_epoch else batch_size or DEFAULT_BATCH_SIZE
        if validation_data:
            common["validation_data"] = self._validation_arrays(validation_data)
        elif 0 < (validation_split or 0) < 1:
            split = int(data.size * (1 - validation_split))
            data, common["validation_data"] = data.rows(slice(split)), data.rows(slice(split, None))
        elif validation_steps:
            common["validation_data"] = Batch([], [], [])
        samples = None if steps_per_epoch else data.size
        if verbose and samples and isinstance(held_out := common["validation_data"], Batch):
            print(f"Train on {samples} samples, validate on {held_out.size} samples")
        engine = {"x": data.x, "y": data.y, "sample_weight": data.weights, "batch_size": batch_size}
        engine.update(shuffle=shuffle, steps_per_epoch=steps_per_epoch)
        params = {"batch_size": batch_size, "steps": steps_per_epoch, "samples": samples}
        return self._fit(engine, params, _fetching(), **common)

    @accepts_keras1
    def fit_generator(
        self: Any,
        generator: Any,
        steps_per_epoch: int | None = None,
        epochs: int = 1,
        verbose: int = 1,
        callbacks: Any = None,
        validation_data: Any = None,
        validation_steps: int | None = None,
        class_weight: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        shuffle: bool = True,
        initial_epoch: int = 0,
        validation_freq: int = 1,
    ) -> Any:
        notice.record(idioms.FIT_GENERATOR)
        return self._fit_generator(
            generator,
            steps_per_epoch,
            class_weight,
            shuffle,
            _fetching(max_queue_size, workers, use_multiprocessing),
            epochs=epochs,
            verbose=verbose,
            callbacks=callbacks,
            initial_epoch=initial_epoch,
            validation_data=validation_data,
            validation_steps=validation_steps,
            validation_freq=validation_freq,
        )

    def _fit_generator(
        self: Any,
        generator: Any,
        steps: Any,
        class_weight: Any,
        shuffle: Any,
        fetching: dict[str, Any],
        **common: Any,
    ) -> Any:
        steps = batches.steps_of(generator, steps, "steps_per_epoch")
        if self._objective is None:
            # The model is built from its first batch, which then goes back.
            first = generator[0] if hasattr(generator, "__len__") else next(generator)
            generator = generator if hasattr(generator, "__len__") else itertools.chain([first], generator)
            self._batch_from_item(first)
        if common["validation_data"]:
            common["validation_data"] = self._validation_arrays(common["validation_data"])
        engine = {
            "x": generator,
            "steps_per_epoch": steps,
            "class_weight": class_weight,
            "shuffle": shuffle,
            **fetching,
        }
        return self._fit(engine, {"steps": steps}, fetching, **common)

    def _validation_arrays(self, data: Any) -> Any:
        if batches.is_generator(data):
            return data
        if len(data) not in (2, 3):
            raise ValueError(
                f"validation_data must be (x, y) or (x, y, sample_weight), not {len(data)} things"
            )
        return self._batch(*data)

    def _fit(
        self: Any,
        engine: dict[str, Any],
        params: dict[str, Any],
        fetching: dict[str, Any],
        *,
        epochs: int,
        verbose: int,
        callbacks: Any,
        initial_epoch: int,
        validation_data: Any,
        validation_steps: Any,
        validation_freq: int,
    ) -> Any:
        has_validation = isinstance(validation_data, Batch) or batches.is_generator(validation_data)
        names = list(self.metrics_names)
        params.update(epochs=epochs, verbose=verbose, do_validation=has_validation)
        params["metrics"] = names + [
            f"val_{name}" for name in names if has_validation or "samples" not in params
        ]
        callbacks = list(callbacks or ())
        with contextlib.ExitStack() as stack:
            if isinstance(validation_data, Batch):
                for callback in callbacks:
                    callback.validation_data = [
                        *itertools.chain(*validation_data),
                        *[0.0] * self.uses_learning_phase,
                    ]
            elif has_validation:
                validation_steps = batches.steps_of(validation_data, validation_steps, "validation_steps")
                items = stack.enter_context(batches.reading(validation_data, **fetching))

            def validate(epoch: int, last_size: int) -> dict[str, Any]:
                if not has_validation or (epoch + 1) % validation_freq:
                    return {}
                if not isinstance(validation_data, Batch):
                    return self._average(
                        map(self._batch_from_item, itertools.islice(items, validation_steps))
                    )
                steps = validation_steps if params.get("samples", 0) is None else None
                return self._average(_pieces(validation_data, params.get("batch_size") or last_size, steps))

            bar = ProgbarLogger("samples" if params.get("samples") else "steps", self.stateful_metric_names)
            callbacks = [OldLogs(self, params, validate), *[bar] * bool(verbose), *callbacks]
            stack.enter_context(feeding.cleaning_up(self))
            return super().fit(  # type: ignore[misc]
                **engine, epochs=epochs, initial_epoch=initial_epoch, verbose=0, callbacks=callbacks
            )

    def _average(
        self: Any, pieces: Iterator[Batch], bar: Any = None, counts_samples: bool = False
    ) -> dict[str, Any]:
        for metric in self.stateful_metric_functions:
            metric.reset_states()
        averages, seen = None, 0
        for batch in pieces:
            averages = averages or Averages(self.stateful_metric_names)
            averages.add(
                dict(zip(self.metrics_names, self._step("test_on_batch", batch), strict=True)), batch.size
            )
            seen += batch.size if counts_samples else 1
            if bar:
                bar.update(seen)
        if averages is None:
            raise ValueError(
                "There is no data to evaluate on: the arrays are empty, or the generator has ended."
            )
        return averages.result()

    def evaluate(
        self: Any,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: int = 1,
        sample_weight: Any = None,
        steps: int | None = None,
    ) -> Any:
        if batches.is_generator(x):
            return self.evaluate_generator(x, steps, verbose=verbose)
        data = self._batch(x, y, sample_weight)
        bar = Progbar(steps or data.size) if verbose == 1 else None
        return _unpacked(list(self._average(_pieces(data, batch_size, steps), bar, not steps).values()))

    @accepts_keras1
    def evaluate_generator(
        self: Any,
        generator: Any,
        steps: int | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        with _drawing(generator, steps, workers, use_multiprocessing, max_queue_size) as (items, steps):
            pieces = map(self._batch_from_item, items)
            return _unpacked(list(self._average(pieces, Progbar(steps) if verbose == 1 else None).values()))

    def _predictions(self: Any, inputs: Iterator[Any], steps: int, verbose: int) -> Any:
        bar, parts = Progbar(steps) if verbose == 1 else None, []
        for x in inputs:
            parts.append(tf.nest.flatten(self.predict_on_batch(x)))
            if bar:
                bar.update(len(parts))
        return _unpacked(
            [np.concatenate([*map(np.atleast_1d, output)]) for output in zip(*parts, strict=True)]
        )

    def predict(
        self: Any, x: Any, batch_size: int | None = None, verbose: int = 0, steps: int | None = None
    ) -> Any:
        if batches.is_generator(x):
            return self.predict_generator(x, steps, verbose=verbose)
        data = Batch(self._inputs_from(x), [], [])
        count = steps or batches.count_batches(data, batch_size or DEFAULT_BATCH_SIZE)
        return self._predictions((batch.x for batch in _pieces(data, batch_size, steps)), count, verbose)

    @accepts_keras1
    def predict_generator(
        self: Any,
        generator: Any,
        steps: int | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        with _drawing(generator, steps, workers, use_multiprocessing, max_queue_size) as (items, steps):
            inputs = (item[0] if isinstance(item, tuple) else item for item in items)
            return self._predictions(inputs, steps, verbose)


@contextlib.contextmanager
def _drawing(generator: Any, steps: int | None, *fetching: Any) -> Iterator[tuple[Iterator[Any], int]]:
    """The items of one pass over a generator, and their number."""
    notice.record(idioms.FIT_GENERATOR)
    count = batches.steps_of(generator, steps, "steps")
    with batches.reading(generator, *fetching) as items:
        yield itertools.islice(items, count), count


def _pieces(data: Batch, batch_size: int | None, steps: int | None) -> Iterator[Batch]:
    """Given a number of steps, Keras 2.2.4 ran each on all of the data."""
    if steps:
        return itertools.repeat(data, steps)
    if not data.has_arrays:
        raise ValueError("Give arrays, or `steps` if the data comes from tensors.")
    return batches.in_order(data, batch_size or DEFAULT_BATCH_SIZE)
