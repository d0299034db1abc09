"""Watches `fit`, `evaluate` and `predict`, in every Keras."""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
import itertools
import sys
from typing import Any, Hashable, Iterator

from .. import events
from ..chance.orders import order_of
from ..chance.sequences import Sequences
from ..chance.sources import Cursor, Passes
from ..copies import on_kept_import
from ..hooks import Function, callers, wrap, wrap_if_present
from ..recorder import Recorder, scripts_place
from . import fit_data
from .callback_settings import CallbackSettings
from .epochs import Epochs, GraphModeEpochs
from .fit_data import Arguments
from .kerases import KERAS_3, Keras, on_model_classes

_USES = {
    "evaluate": ("evaluate", "evaluate_generator", "test_on_batch"),
    "predict": ("predict", "predict_generator", "predict_on_batch"),
}
# That one call may train under a limit. A cross-validation needs ten, and a search may go on for days.
_MOST_MODELS = 10


class Models:
    def __init__(self, recorder: Recorder, callbacks: CallbackSettings) -> None:
        self._callbacks = callbacks
        self._recorder, self._plan, self._journal = recorder, recorder.plan, recorder.journal
        self._sequences, self._generators = (
            Sequences(recorder.journal, recorder.orders),
            fit_data.Generators(),
        )
        self._busy: set[int] = set()
        self._epochs_run: collections.Counter[Hashable] = collections.Counter()
        self._steps_run: collections.Counter[Hashable] = collections.Counter()
        self._fits = itertools.count()
        # With the models themselves, so that no later one gets an id of theirs.
        self._models_at: dict[Hashable, dict[int, Any]] = collections.defaultdict(dict)

    def install(self) -> None:
        self._sequences.install()
        on_kept_import("training.flows", self._watch_kept_flows)
        on_kept_import("training.epochs", self._watch_kept_epochs)
        self._recorder.after_step.append(self._check_fit_is_seen)
        on_model_classes(self._watch)

    def _watch(self, keras: Keras, model_class: type) -> None:
        def wrap_method(method: str, replacement: Function) -> None:
            (wrap_if_present if method.endswith("_generator") else wrap)(model_class, method, replacement)

        for method in ("fit", "fit_generator"):
            wrap_method(method, functools.partial(self._fit, keras))
        for use, methods in _USES.items():
            for method in methods:
                wrap_method(method, functools.partial(self._use, keras, use))
        # Keras 3 would take it for an override on `Model`, and load every model uncompiled.
        kinds = model_class.__mro__
        wrap(next((kind for kind in kinds if "compile" in vars(kind)), None), "compile", _compile)

    def _watch_kept_epochs(self, epochs: Any) -> None:
        # A copy has only the parts that its project uses.
        wrap_if_present(epochs, "run_epochs", functools.partial(self._fit, KERAS_3))

    def _watch_kept_flows(self, flows: Any) -> None:
        """They do for a migrated script what the old `fit_generator` did, and are pinned as that is."""

        def passes(original: Function, sequence: Any, shuffle: bool, *args: Any) -> Any:
            self._sequences.pin(type(sequence))
            words = fit_data.shuffling_of({"x": sequence, "shuffle": shuffle})
            if words:
                self._journal.add_once(events.Shuffled(words))
            self._sequences.shuffle_batches(sequence, bool(words))
            return original(sequence, False, *args)

        def endless(original: Function, data: Any, *args: Any, **kwargs: Any) -> Any:
            if sys._getframe(2).f_code.co_name == "in_turns" and fit_data.is_generator(data):
                data = _used_as_read(self._generators.cursor(data, trains=False))
            return original(data, *args, **kwargs)

        if hasattr(flows, "endless"):  # a copy has only the parts that its project uses
            wrap(flows, "_passes", passes)
            wrap(flows, "endless", endless)

    def _check_fit_is_seen(self) -> None:
        if self._recorder.steps == 1 and not self._busy:
            modules = (str(f.f_globals.get("__name__")) for f in callers() if f.f_code.co_name == "fit")
            if any(module.partition(".")[0] in ("keras", "tf_keras") for module in modules):
                self._recorder.cannot_see("this Keras keeps its `fit` where ab does not expect it")

    @contextlib.contextmanager
    def _during(self, moment: str, model: Any, keras: Keras) -> Iterator[None]:
        recorder = self._recorder
        recorder.settle()
        if keras.find(keras.sequence):
            self._sequences.pin_subclasses(keras.find(keras.sequence))
        before, recorder.moment = recorder.moment, moment
        self._busy.add(id(model))
        try:
            yield
        finally:
            self._busy.discard(id(model))
            recorder.moment = before

    def _fit(self, keras: Keras, original: Function, model: Any, *args: Any, **kwargs: Any) -> Any:
        recorder = self._recorder
        if id(model) in self._busy or not recorder.is_here:
            return original(model, *args, **kwargs)
        call = _Call(original, args, kwargs)
        arguments = call.arguments
        with self._during("validation", model, keras), contextlib.ExitStack() as stack:
            fit, given = next(self._fits), _listed(arguments.get("callbacks"))
            stack.enter_context(self._callbacks.watching(given, fit, _last_epoch(arguments)))
            asked = _epoch_count(arguments)
            if original.__name__ == "fit" and fit_data.shuffled_rows(arguments) and _has_one_order(keras):
                self._journal.add(events.OrderRepeated(asked))
            first_step, place = recorder.steps, self._within_limits(model, arguments)
            self._share_shuffling(arguments, stack)
            passes = self._pin_generators(keras, arguments, stack)
            is_graph_mode = not keras.is_standalone and not sys.modules["tensorflow"].executing_eagerly()
            bases = (GraphModeEpochs if is_graph_mode else Epochs, keras.find("callbacks.Callback"))
            last_step = self._plan.steps and first_step + self._plan.steps - self._steps_run[place]
            epochs = type("Epochs", bases, {})().watch(recorder, fit, last_step, passes)
            arguments["callbacks"] = _with_callback(arguments.get("callbacks"), epochs, model)
            history = call.run(model)
        if hasattr(history, "epoch"):
            epochs.fill_in(history, _epoch_count(arguments), asked)
        if bool(epochs.count) != (recorder.steps > first_step) and _has_trainable_weights(model):
            recorder.cannot_see("`fit` ran, and its epochs or its training steps were not found")
        self._epochs_run[place] += epochs.count
        self._steps_run[place] += recorder.steps - first_step
        return history

    def _share_shuffling(self, arguments: Arguments, stack: contextlib.ExitStack) -> None:
        orders, data = self._recorder.orders, arguments["x"]
        rows = fit_data.shuffled_rows(arguments) if orders.are_on else None
        if fit_data.is_sequence(data):
            self._sequences.shuffle_batches(data, bool(fit_data.shuffling_of(arguments)))
            stack.callback(self._sequences.shuffle_batches, data, False)
        stack.callback(setattr, orders, "fit_rows", orders.fit_rows)
        orders.begin_fit(rows)
        if "shuffle" in arguments:
            arguments["shuffle"] = bool(rows)

    def _within_limits(self, model: Any, arguments: Arguments) -> Hashable:
        """The limits hold for each place in the script, so a loop is cut but a second phase still runs."""
        plan, place = self._plan, (scripts_place(), id(model))
        limits = (plan.epochs, self._epochs_run), (plan.steps, self._steps_run)
        models = self._models_at[place[0]]
        if plan.epochs or plan.steps:
            models[id(model)] = model
        if len(models) > _MOST_MODELS or any(limit and done[place] >= limit for limit, done in limits):
            self._recorder.end_script()
        self._describe(model, arguments)
        name, initial = _epochs_name(arguments), arguments.get("initial_epoch") or 0
        if plan.epochs:
            arguments[name] = min(arguments[name], initial + plan.epochs - self._epochs_run[place])
        if plan.steps:
            rows = fit_data.shuffled_rows(arguments) if self._recorder.orders.are_on else None
            fit_data.cut(arguments, plan.steps, rows and order_of(rows, self._recorder.orders.begin(rows)))
        return place

    def _describe(self, model: Any, arguments: Arguments) -> None:
        optimizer = getattr(model, "optimizer", None)
        told = events.FitBegan(
            step=self._recorder.steps,
            epochs=_epoch_count(arguments),
            batches=fit_data.planned_batches(arguments) or _length_of_dataset(arguments["x"]),
            rows=fit_data.shuffled_rows(arguments),
            shuffling=fit_data.shuffling_of(arguments),
            source_shuffling=fit_data.own_shuffling(arguments["x"]),
            optimizer=type(optimizer).__name__,
            has_schedule=_has_schedule(optimizer),
        )
        self._journal.add(told)
        if not arguments.get("validation_steps"):
            self._note_whole_pass(arguments.get("validation_data"))

    def _note_whole_pass(self, data: Any) -> None:
        for words in fit_data.own_shuffling(data) or ():
            self._journal.add_once(events.ShuffledToNoEffect(words))

    def _pin_generators(
        self, keras: Keras, arguments: Arguments, stack: contextlib.ExitStack
    ) -> Passes | None:
        recorder, training = self._recorder, None
        validation, steps = arguments.get("validation_data"), arguments.get("validation_steps")
        if fit_data.is_generator(arguments["x"]):
            training = self._generators.cursor(arguments["x"], trains=True)
        passes = None
        if fit_data.is_generator(validation):
            cursor = self._generators.cursor(validation, trains=False)
            steps = steps and -int(-steps // 1)
            if cursor is training and steps:
                cursor = self._generators.set_apart(cursor, steps)
            passes = Passes(cursor, steps) if steps else None
            if passes and not keras.is_standalone:
                sequence = passes.as_sequence(keras.find(keras.sequence))
                arguments.update(validation_data=sequence, validation_steps=None)
            else:
                arguments["validation_data"] = cursor.onwards(None if steps else self._plan.steps)
        if training:
            has_length = arguments.get("steps_per_epoch") or arguments.get("samples_per_epoch")
            arguments["x"] = training.onwards(None if has_length else self._plan.steps, is_counted=True)
            listener = functools.partial(_use_up, training)
            recorder.after_step.append(listener)
            stack.callback(recorder.after_step.remove, listener)
        if training or fit_data.is_generator(validation):
            _one_reader(arguments)
        return passes

    def _use(
        self, keras: Keras, method: str, original: Function, model: Any, *args: Any, **kwargs: Any
    ) -> Any:
        recorder = self._recorder
        if id(model) in self._busy or not recorder.is_here:
            return original(model, *args, **kwargs)
        call = _Call(original, args, kwargs)
        if method == "evaluate" and not call.arguments.get("steps"):
            self._note_whole_pass(call.arguments["x"])
        cursor = None
        if fit_data.is_generator(call.arguments["x"]):
            cursor = self._generators.cursor(call.arguments["x"], trains=False)
            call.arguments["x"] = cursor.onwards()
            _one_reader(call.arguments)
        with self._during(method, model, keras):
            result = call.run(model)
        if cursor:
            cursor.used += int(call.arguments.get("steps") or 0)
        return result


class _Call:
    """A call whose arguments may be changed by name. Those that were not changed are passed as they were."""

    def __init__(self, method: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        parameters = list(inspect.signature(method).parameters.values())[1:]
        names = [
            parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        ]
        self._method, self._given = method, {**dict(zip(names, args)), **kwargs}
        self._defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self._surplus = args if len(args) > len(names) else None
        self._kwargs = kwargs
        self.arguments: Arguments = {**self._defaults, **self._given}
        self.arguments["x"] = self.arguments.pop(names[0], None)
        self._given.pop(names[0], None)

    def run(self, model: Any) -> Any:
        if self._surplus:  # Keras has the better error for this
            return self._method(model, *self._surplus, **self._kwargs)
        changed = {
            name: value
            for name, value in self.arguments.items()
            if name != "x" and (name in self._given or value is not self._defaults.get(name))
        }
        return self._method(model, self.arguments["x"], **changed)


def _used_as_read(cursor: Cursor) -> Iterator[Any]:
    for batch in cursor.onwards():
        _use_up(cursor)
        yield batch


def _use_up(cursor: Cursor) -> None:
    cursor.used += 1


def _one_reader(arguments: Arguments) -> None:
    for name in ("workers", "nb_worker"):
        if (arguments.get(name) or 0) > 1:
            arguments[name] = 1
    for name in ("use_multiprocessing", "pickle_safe"):
        if arguments.get(name):
            arguments[name] = False


def _compile(original: Function, model: Any, *args: Any, **kwargs: Any) -> Any:
    """Weights are handed over between calls of the training function, so each must be one step."""
    kwargs.pop("steps_per_execution", None)
    return original(model, *args, **kwargs)


def _epochs_name(arguments: Arguments) -> str:
    return "nb_epoch" if "nb_epoch" in arguments else "epochs"


def _last_epoch(arguments: Arguments) -> int:
    return int(arguments.get(_epochs_name(arguments), 1))


def _epoch_count(arguments: Arguments) -> int:
    return _last_epoch(arguments) - int(arguments.get("initial_epoch") or 0)


def _length_of_dataset(data: Any) -> int | None:
    tf = sys.modules["tensorflow"]
    if not (fit_data.is_dataset(data) and tf.executing_eagerly()):
        return None
    return max(int(tf.data.experimental.cardinality(data)), 0) or None


def _has_one_order(keras: Keras) -> bool:
    """Whether arrays are shuffled by the method that traces its seed, which a kept part replaces."""
    adapter = keras is KERAS_3 and keras.find("trainers.data_adapters.array_data_adapter.ArrayDataAdapter")
    return getattr(getattr(adapter, "_tf_shuffle", None), "__name__", "") == "_tf_shuffle"


def _has_schedule(optimizer: Any) -> bool:
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    rate = getattr(optimizer, "_hyper", {}).get("learning_rate", getattr(optimizer, "_learning_rate", None))
    return callable(rate)


def _has_trainable_weights(model: Any) -> bool:
    return bool(getattr(model, "_collected_trainable_weights", None) or model.trainable_weights)


def _listed(callbacks: Any) -> list[Any]:
    callbacks = getattr(callbacks, "callbacks", callbacks)
    return list(callbacks if isinstance(callbacks, (list, tuple)) else filter(None, [callbacks]))


def _with_callback(given: Any, ours: Any, model: Any) -> Any:
    """Ours goes first, to see the logs before other callbacks change them."""
    if not hasattr(given, "callbacks"):
        return [ours, *_listed(given)]
    # Keras takes a ready CallbackList as it is.
    return type(given)(
        [ours, *given.callbacks], add_history=True, model=model, **getattr(given, "params", None) or {}
    )
