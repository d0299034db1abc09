"""What happens around a script's calls of its models."""

import contextlib
import dataclasses
import inspect
import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.frames import is_users, stack
from ...internals.private import unsupported
from ...runtimes import runtime_for
from ...runtimes.training import preparation
from ..plan import Journal, Plan
from .first_weights import FirstWeights
from .fit_data import FitData, first_batch
from .places import is_standalone
from .record import FitRecorder, Record


class ModelCalls:
    """Each public method gets Keras's own method, the model and the script's arguments."""

    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan, self._journal = plan, journal
        self._first_weights = FirstWeights(plan, journal)
        self._unknown_sizes_in_a = Journal(dataclasses.replace(plan, name="A")).read("unknown sizes")
        self._data = FitData(plan.steps, journal)
        # By id, since not every model can be hashed. Holding the model keeps its id from being reused.
        self._pinned: dict[int, Any] = {}
        self._records: dict[int, Record] = {}
        self._busy: set[int] = set()
        self._epochs_run: Counter[Hashable] = Counter()
        self._steps_run: Counter[Hashable] = Counter()

    def fit(self, original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        if id(model) in self._busy:
            return original(model, *args, **kwargs)
        arguments = _by_name(original, model, args, kwargs)
        with self._training(model) as (record, place):
            if self._plan.epochs:
                allowed = self._plan.epochs - self._epochs_run[place]
                arguments["epochs"] = min(arguments["epochs"], arguments["initial_epoch"] + allowed)
            mover = self._data.pin(model, arguments)
            if not is_standalone(model):  # That one builds itself before the first callback.
                self._build_and_pin(model, arguments)
            recorder = FitRecorder(
                record,
                self._journal,
                before_training=lambda: self._pin(model),
                most_steps=self._plan.steps and self._plan.steps - self._steps_run[place],
                by_size=self._can_weigh_by_size(model, record, arguments),
            )
            arguments["callbacks"] = _with_callbacks(arguments["callbacks"], [mover, recorder], model)
            history = original(model, arguments.pop("x"), **arguments)
            if not recorder.has_begun:
                raise unsupported("cannot watch training: Keras's fit did not call ab's callback")
            return history

    def train_on_batch(self, original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Graph mode's `fit` calls this for each batch of a generator.
        if id(model) in self._busy:
            return original(model, *args, **kwargs)
        with self._training(model) as (record, _):
            self._build_and_pin(model, _by_name(original, model, args, kwargs))
            result = original(model, *args, **kwargs)
            record.add_distances(record.steps)
            record.add_batch(
                result.get("loss") if isinstance(result, Mapping) else tf.nest.flatten(result)[0]
            )
            return result

    def use(self, original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Predictions may become training data, as in a GAN or Q-learning."""
        if id(model) in self._busy or id(model) in self._pinned:
            return original(model, *args, **kwargs)
        with self._marked_busy(model):
            self._build_and_pin(model, _by_name(original, model, args, kwargs), trains=False)
            return original(model, *args, **kwargs)

    def call(self, original: Any, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._busy or id(model) in self._pinned or not _are_values((args, kwargs)):
            return original(model, *args, **kwargs)
        with self._marked_busy(model):
            if not model.built:
                original(model, *args, **kwargs)
            self._pin(model)
            return original(model, *args, **kwargs)

    @contextlib.contextmanager
    def _marked_busy(self, model: Any) -> Iterator[None]:
        self._busy.add(id(model))
        try:
            yield
        finally:
            self._busy.discard(id(model))

    @contextlib.contextmanager
    def _training(self, model: Any) -> Iterator[tuple[Record, Hashable]]:
        """The limits hold for each place in the script, so a loop is cut but a second phase still runs."""
        place = (
            tuple((frame.f_code, frame.f_lineno) for frame in stack() if is_users(frame.f_globals)),
            id(model),
        )
        limits = (self._plan.epochs, self._epochs_run), (self._plan.steps, self._steps_run)
        if any(limit and done[place] >= limit for limit, done in limits):
            self._journal.add("cut", "a training loop reached the limit, and the script was ended there")
            sys.exit()
        if id(model) not in self._records:
            name = f"model_{len(self._records) + 1}" if self._records else "model"
            self._records[id(model)] = Record(model, self._plan.logs, name, self._first_weights)
            self._journal.add("trained", name)
        record = self._records[id(model)]
        epochs, steps = record.epochs, record.steps
        with self._marked_busy(model):
            yield record, place
        self._epochs_run[place] += record.epochs - epochs
        self._steps_run[place] += record.steps - steps

    def _can_weigh_by_size(self, model: Any, record: Record, arguments: Mapping[str, Any]) -> bool:
        """Graph mode cannot see the size of a dataset's batches, and B has to average as A did."""
        reads_dataset = any(isinstance(arguments[name], tf.data.Dataset) for name in ("x", "validation_data"))
        if reads_dataset and runtime_for(model).name == "graph":
            self._journal.add("unknown sizes", record.name)
            return False
        return record.name not in self._unknown_sizes_in_a

    def _build_and_pin(self, model: Any, arguments: Mapping[str, Any], trains: bool = True) -> None:
        if id(model) in self._pinned:
            return
        # A model without an input shape would get its weights only in its first training step.
        if not model.built and (batch := first_batch(arguments)):
            preparation.build(model, *batch)
        if model.built and trains:
            preparation.add_gradient_ops(model)
        self._pin(model)

    def _pin(self, model: Any) -> None:
        if model.built and id(model) not in self._pinned:
            self._pinned[id(model)] = model
            self._first_weights.pin(model)


def _by_name(method: Any, model: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The first argument is the data, which is called "x" here even in `fit_generator`."""
    signature = inspect.signature(method)
    bound = signature.bind(model, *args, **kwargs)
    bound.apply_defaults()
    _, (_, data), *others = bound.arguments.items()
    named = {"x": data}
    for name, value in others:
        named |= value if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
    return named


def _with_callbacks(given: Any, ours: list[Any], model: Any) -> Any:
    """Ours go first, to see the logs and weights before other callbacks change them."""
    if not hasattr(given, "callbacks"):
        return [*ours, *(given if isinstance(given, list | tuple) else filter(None, [given]))]
    # Keras takes a ready CallbackList as it is.
    return type(given)(
        [*ours, *given.callbacks], add_history=True, model=model, **getattr(given, "params", None) or {}
    )


def _are_values(arguments: Any) -> bool:
    """Whether this is a call on data, and not one that builds a graph or another model."""
    values = (
        (hasattr(part, "numpy") and isinstance(part, tf.Tensor)) or isinstance(part, np.ndarray)
        for part in tf.nest.flatten(arguments)
    )
    return tf.executing_eagerly() and any(values)
