"""Feeds tf-keras's `fit` from below, with Keras 2.2.4's batches. Each mode has one place to do that."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from tf_keras.src import callbacks as current_callbacks
from tf_keras.src.engine import data_adapter
from tf_keras.src.preprocessing import image

from ...internals.patching import Function, around
from . import batches
from .batches import Batch


class Feed:
    """The batches of one `fit`, made from the arguments that tf-keras's `fit` got."""

    def __init__(self, model: Any, arguments: dict[str, Any]) -> None:
        x, steps, shuffle = arguments["x"], arguments["steps_per_epoch"], arguments["shuffle"]
        self.epochs = range(arguments["initial_epoch"], arguments["epochs"])
        self._batches: Iterator[Batch]
        self.shuffled_rows = None  # which a backup saves and restores
        self._is_stream = batches.is_generator(x)
        if self._is_stream:
            fetching = {
                name: arguments[name] for name in ("workers", "use_multiprocessing", "max_queue_size")
            }
            if isinstance(x, image.Iterator) and fetching["workers"] <= 1:
                # Keras 2.2.4 did not take these for Sequences, and so left the shuffling to them.
                x = map(next, itertools.repeat(x))
            items = model._open_readers.enter_context(batches.reading(x, shuffle=shuffle, **fetching))
            self._batches = (model._batch_from_item(item, arguments["class_weight"]) for item in items)
        else:
            data, size = Batch(x, arguments["y"], arguments["sample_weight"]), arguments["batch_size"]
            self.shuffled_rows = rows = np.arange(data.size) if shuffle and not steps else None
            self._batches = itertools.repeat(data) if steps else batches.epochs_of(data, size, shuffle, rows)
            steps = steps or batches.count_batches(data, size)
        self.steps = steps
        # A resumed fit replaces graph mode's hooks and step while it passes over finished batches.
        self.graph_hooks: Any = None
        self.run_in_session = model._run_in_session
        vars(model)["_feed"] = self

    def start_at(self, epoch: int) -> None:
        self.epochs = range(epoch, self.epochs.stop)

    def drop_from_stream(self, count: int) -> None:
        """Arrays start anew in each epoch, so only a generator has batches to drop."""
        for _ in range(count if self._is_stream else 0):
            self.advance()

    def advance(self) -> None:
        batch = next(self._batches, None)
        if batch is None:
            raise ValueError(
                f"The generator ended, but `fit` needs {self.steps} batches in each epoch. Make it loop."
            )
        self.batch, self.size = batch, batch.size


@contextlib.contextmanager
def cleaning_up(model: Any) -> Iterator[None]:
    """Stops the workers that read ahead. A callback may call `fit` again, so the outer feed comes back."""
    before = {"_feed": model._feed, "_open_readers": vars(model).get("_open_readers")}
    with contextlib.ExitStack() as readers:
        vars(model)["_open_readers"] = readers
        try:
            yield
        finally:
            vars(model).update(before)


class GraphLoop:
    """What `fit` hands its arguments to in graph mode."""

    def fit(self, model: Any, callbacks: Any, **arguments: Any) -> Any:
        feed = Feed(model, arguments)
        model._make_train_function()
        hooks = current_callbacks.CallbackList(callbacks, add_history=True, model=model, verbose=0)
        feed.graph_hooks, model.stop_training = hooks, False
        hooks.on_train_begin()
        for epoch in feed.epochs:
            hooks.on_epoch_begin(epoch)
            for step in range(feed.steps):
                feed.advance()
                hooks.on_train_batch_begin(step)
                results = feed.run_in_session(feed.batch)
                hooks.on_train_batch_end(step, dict(zip(model.metrics_names, results, strict=True)))
                if model.stop_training:
                    break
            hooks.on_epoch_end(epoch, {})
            if model.stop_training:
                break
        hooks.on_train_end()
        return model.history


class _EagerHandler:
    """What `fit` gets its epochs, steps and iterator from in eager mode."""

    should_sync = False
    step_increment = 0
    catch_stop_iteration = staticmethod(contextlib.nullcontext)

    def __init__(self, model: Any, arguments: dict[str, Any]) -> None:
        self._model, self._feed = model, Feed(model, arguments)
        self.inferred_steps = self._feed.steps

    def enumerate_epochs(self) -> Iterator[tuple[int, Iterator[Any]]]:
        current_batch = (self._model._tensors(self._feed.batch) for _ in itertools.count())
        return ((epoch, current_batch) for epoch in self._feed.epochs)

    def steps(self) -> Iterator[int]:
        for step in range(self._feed.steps):
            self._feed.advance()
            yield step


@around(data_adapter, "get_data_handler")
def _get_data_handler(original: Function, *args: Any, **arguments: Any) -> Any:
    model = arguments.get("model")
    return (
        _EagerHandler(model, arguments)
        if getattr(model, "gives_old_logs", False)
        else original(*args, **arguments)
    )
