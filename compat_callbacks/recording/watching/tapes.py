"""Watches eager mode: gradient tapes, in a `tf.function` or outside one."""

from __future__ import annotations

import functools
import importlib
import itertools
import sys
import time
import weakref
from pathlib import Path
from typing import Any, Iterable, Sequence

import numpy as np

from ..chance.origins import is_drawn
from ..copies import KEPT, module_name, on_kept_import
from ..hooks import PACKAGE, Function, argument, callers, on_import, wrap, wrap_if_present
from ..lockstep import weights as variables
from ..lockstep.pairing import Source
from ..lockstep.partners import OtherShapes, first_value
from ..lockstep.trace import Trace
from ..lockstep.weights import Weight
from ..recorder import Recorder, Step
from . import places
from .sessions import note_gradients
from .turns import Turns

_VARIABLE_OPS = "tensorflow.python.ops.gen_resource_variable_ops"
_ON_THE_WAY = ("tensorflow.", f"{PACKAGE}.recording")
OPTIMIZERS = {
    "keras.src.optimizers.base_optimizer": "BaseOptimizer.apply",
    "keras.src.optimizers.optimizer tf_keras.src.optimizers.optimizer": "_BaseOptimizer.apply_gradients",
    "keras.src.optimizers.legacy.optimizer_v2 tf_keras.src.optimizers.legacy.optimizer_v2 "
    "tensorflow.python.keras.optimizer_v2.optimizer_v2": "OptimizerV2.apply_gradients",
    "tensorflow.python.training.optimizer": "Optimizer.apply_gradients",
}


class _Store:
    """Through the bare ops, since this happens for every weight in every step."""

    @staticmethod
    def read(references: Sequence[Any]) -> list[np.ndarray]:
        read = sys.modules[_VARIABLE_OPS].read_variable_op
        return [read(reference().handle, reference().dtype).numpy() for reference in references]

    @staticmethod
    def assign(pairs: Sequence[tuple[Any, np.ndarray]]) -> None:
        for reference, value in pairs:
            sys.modules[_VARIABLE_OPS].assign_variable_op(reference().handle, value)


class _EagerOp:
    def __init__(self, kind: str, sources: Sequence[Any] = (), handle: Any = None) -> None:
        self.type, self.sources, self.handle = "Eager" if kind == "Placeholder" else kind, sources, handle


class Tapes:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._weights: dict[int, Weight] = {}  # by the id of the handle
        self._births = itertools.count()
        self._held: dict[Weight, Any] = {}
        self._has_new_variables = self._is_noting = False
        # The step that may be under way.
        self._step: Step | None = None
        self._used: list[Weight] = []
        self._before: list[tuple[Weight, np.ndarray]] = []
        self._is_applied = False
        self._last_seen = 0.0
        self._taps: list[object] = []
        self._open_tapes = self._open_functions = 0
        # The function that is running: its weights, and those that each of its gradients train.
        self._running: tuple[list[Weight], list[list[Weight]]] = ([], [])
        self._has_given_up = False
        self._made_by: dict[int, tuple[Any, _EagerOp]] | None = None

    def install(self, tf: Any) -> None:
        self._tf, modules = tf, sys.modules
        self._turns = Turns(tf, self._end_turn, self._begin_turn)
        self._recorder.settle = self._recorder.draws.before_free_draw = self.settle
        wrap(
            modules["tensorflow.python.ops.resource_variable_ops"].BaseResourceVariable,
            "__init__",
            self._create,
        )
        wrap(modules["tensorflow.python.ops.gradients_util"], "_GradientsHelper", self._graph_gradients)
        wrap(tf.GradientTape, "__enter__", self._enter)
        wrap(tf.GradientTape, "__exit__", self._exit)
        wrap(tf.GradientTape, "gradient", self._gradient)
        wrap(modules["tensorflow.python.eager.function"].ConcreteFunction, "_call_flat", self._call)
        # A copy has only the parts that its project uses.
        on_kept_import(
            "training.traced_steps", lambda kept: wrap_if_present(kept, "call_on_this_thread", self._call)
        )
        for names, method in OPTIMIZERS.items():
            on_import(names, functools.partial(self._watch_optimizer, *method.split(".")))
        on_kept_import(
            "sessions.optimizers",
            functools.partial(self._watch_optimizer, "SessionOptimizer", "apply_gradients"),
        )

    def _watch_optimizer(self, class_name: str, method: str, module: Any) -> None:
        # Keras 2 and Keras 3 have other classes in a module of the same name.
        if hasattr(module, class_name):
            wrap(getattr(module, class_name), method, self._apply)

    def _create(self, original: Function, variable: Any, *args: Any, **kwargs: Any) -> None:
        original(variable, *args, **kwargs)
        handle, kind = variable._handle, type(variable).__name__
        if kind == "_UnreadVariable" or not hasattr(handle, "numpy") or not variable.dtype.is_floating:
            return
        if id(handle) in self._weights:
            return
        key, name = id(handle), variable.name.rpartition(":")[0]
        reference = weakref.ref(variable, lambda _: self._weights.pop(key, None))
        weight = self._weights[key] = Weight(name, (0, next(self._births)), _Store, reference)
        self._has_new_variables |= bool(variable.trainable)
        first = self._recorder.plan.first_values.get(weight.key)
        # One that is made under `init_scope`, during a trace, has its value at once too.
        is_lazy = kind == "UnliftedInitializerVariable" and self._tf.executing_eagerly()
        if first and (kind == "ResourceVariable" or is_lazy):
            self._start_from(Path(first), weight)
        if self._tf.executing_eagerly():
            self._meet_averages([weight])

    def _start_from(self, file: Path, weight: Weight) -> None:
        (own,) = variables.read([weight])
        origin = self._recorder.origins.of(own, weight.role)
        if is_drawn(origin):
            source = Source(*self._recorder.plan.partners[weight.key])
            value = first_value(Trace(str(file.parent), is_kept=True), source, own)
            self._recorder.origins.adopt(value, origin)
            variables.assign([(weight, value)])

    def weights_of(self, things: Iterable[Any]) -> list[Weight]:
        """For variables of any Keras, or their handles."""
        handles = (getattr(getattr(thing, "_primary", thing), "handle", thing) for thing in things)
        found = (self._weights.get(id(handle)) for handle in handles)
        return [weight for weight in found if weight]

    def meet(self, weights: Sequence[Weight], *, trains: bool, is_late: bool = False) -> None:
        # The last value of a weight is compared, even if the script has let go of it.
        if not all(weight in self._held for weight in weights):
            self._held.update({weight: weight.variable() for weight in weights})
        self._recorder.meet(weights, trains=trains, is_late=is_late)

    def meet_before_call(self, weights: Sequence[Weight]) -> None:
        self.meet(weights, trains=False)
        self._meet_averages(weights)

    def _meet_averages(self, weights: Sequence[Weight]) -> None:
        """The forward pass updates them, so they would have moved when the gradients are taken."""
        if self._open_tapes:
            self.meet([weight for weight in weights if weight.is_average], trains=True)

    @property
    def step(self) -> Step | None:
        """The step whose forward pass is running eagerly."""
        return self._step if self._open_tapes else None

    def _begin(self, weights: Sequence[Weight]) -> None:
        self._recorder.begin_step(weights)
        self._open_step()

    def _open_step(self) -> None:
        self._step, self._used, self._before, self._is_applied, self._taps = Step(), [], [], False, []

    def settle(self) -> None:
        if not self._open_tapes and not self._open_functions:
            self._end_if_step(ends_call=True)

    def _end_if_step(self, ends_call: bool) -> None:
        """Gradients make a training step if an optimizer took them, or a weight has changed since."""
        step = self._step
        if step is None or not step.trained:
            return
        changed = (not np.array_equal(variables.read([w])[0], value) for w, value in self._before)
        if self._is_applied or any(changed):
            self._step, self._before = None, []
            if len(set(self._taps)) < len(self._taps):
                self._recorder.cannot_see("one call of a tf.function trains on several batches or replicas")
            step.trained = list(dict.fromkeys(step.trained))
            self._recorder.end_step(step, self._used, self._last_seen, ends_call=ends_call)

    def _end_turn(self) -> None:
        if self._open_functions and not self._has_given_up:
            self._end_if_step(ends_call=False)

    def _begin_turn(self) -> None:
        if self._open_functions and self._step is None:
            try:
                self._recorder.begin_turn(self._running[0])
            except OtherShapes:  # TensorFlow would make an error of it
                self._has_given_up = True
            self._open_step()
            self._watch_function()

    def _is_watched_eagerly(self) -> bool:
        return self._tf.executing_eagerly() and not self._open_functions

    def _enter(self, original: Function, tape: Any) -> Any:
        if self._is_watched_eagerly() and self._recorder.is_here:
            if not self._open_tapes:
                self.settle()
                self._begin([weight for weight in self._recorder.weights if weight.store is _Store])
                self._recorder.draws.doing, self._made_by = "training", None
                # On 1.15, which cannot tell us of its ops, weights keep the order of their gradients.
                can_note = hasattr(self._op_callbacks, "add_op_callback")
                if can_note and (self._has_new_variables or not self._recorder.steps):
                    self._made_by, self._has_new_variables = {}, False
                    self._op_callbacks.add_op_callback(self._note_op)
                    self._is_noting = True
            self._open_tapes += 1
            tape._ab_is_counted = True
        elif self._tf.compat.v1.get_default_graph().building_function:
            self._turns.before_forward_pass()
        return original(tape)

    def _exit(self, original: Function, tape: Any, *error: Any) -> Any:
        if vars(tape).pop("_ab_is_counted", False):
            self._open_tapes -= 1
            if not self._open_tapes:
                self._recorder.draws.doing = None
                if self._is_noting:
                    self._is_noting = False
                    self._op_callbacks.remove_op_callback(self._note_op)
        return original(tape, *error)

    @property
    def _op_callbacks(self) -> Any:
        return importlib.import_module("tensorflow.python.framework.op_callbacks")

    def _note_op(
        self, kind: Any, inputs: Any, attrs: Any, outputs: Any, op_name: Any = None, graph: Any = None
    ) -> None:
        if graph is None and self._made_by is not None:
            op = _EagerOp(kind.decode() if isinstance(kind, bytes) else kind, list(map(self._op_of, inputs)))
            self._made_by.update({id(output): (output, op) for output in outputs})

    def _op_of(self, tensor: Any) -> _EagerOp:
        if id(tensor) in self._weights:
            return _EagerOp("VarHandleOp", handle=tensor)
        return (self._made_by or {}).get(id(tensor), (None, _EagerOp("Const")))[1]

    def _gradient(self, original: Function, tape: Any, *args: Any, **kwargs: Any) -> Any:
        gradients = original(tape, *args, **kwargs)
        # Our callbacks take gradients of their own, to log them.
        if not str(sys._getframe(2).f_globals.get("__name__")).startswith(f"{PACKAGE}.runtimes"):
            target, sources = argument(args, kwargs, 0, "target"), argument(args, kwargs, 1, "sources")
            self._note(*(self._tf.nest.flatten(part) for part in (target, sources, gradients)))
        return gradients

    def _graph_gradients(self, original: Function, ys: Any, xs: Any, *args: Any, **kwargs: Any) -> Any:
        gradients = original(ys, xs, *args, **kwargs)
        self._note(*(self._tf.nest.flatten(part) for part in (ys, xs, gradients)))
        return gradients

    def _note(self, losses: list[Any], sources: list[Any], gradients: list[Any]) -> None:
        tf, losses = self._tf, [loss for loss in losses if self._tf.is_tensor(loss)]
        if not tf.executing_eagerly() and not tf.compat.v1.get_default_graph().building_function:
            note_gradients([tf.convert_to_tensor(loss) for loss in losses], sources, gradients)
            return
        pairs = [
            (weight, gradient)
            for source, gradient in zip(sources, gradients)
            if gradient is not None
            for weight in self.weights_of([source])
        ]
        if not pairs:
            return
        trained = [weight for weight, _ in pairs]
        small = [(weight, gradient) for weight, gradient in pairs if places.is_small(gradient, weight.role)]
        if not self._recorder.is_here:
            self._recorder.cannot_see("it trains in another process")
        elif tf.executing_eagerly():
            self._note_eagerly(losses, trained, small)
        else:
            self._add_tap(losses, trained, small)

    def _note_eagerly(self, losses: list[Any], trained: list[Weight], small: list[Any]) -> None:
        step = self._step
        if step is None:
            self._recorder.cannot_see(
                "a tape that was not entered by `with`, or is used again after its step"
            )
            return
        ops = places.upstream(map(self._op_of, losses), lambda op: op.sources) if self._made_by else []
        used = [*self.weights_of(op.handle for op in ops), *trained, *self._used]
        for weight in trained:
            weight.is_trained = True
        self.meet(used, trains=True, is_late=True)
        if ops:
            self._recorder.note_places(list(dict.fromkeys(used)))
        self._used = list(dict.fromkeys(used))
        self._add_values(step, trained, losses, small)
        self._before += self._probe(trained)

    def note_layer_weights(self, weights: Sequence[Weight]) -> None:
        self._used += weights

    def _probe(self, trained: Sequence[Weight]) -> list[tuple[Weight, np.ndarray]]:
        """Some values by which to tell an update that no optimizer made."""
        smallest = sorted(trained, key=lambda weight: weight.variable().shape.num_elements())
        probed = list(dict.fromkeys([*smallest[:3], trained[-1]]))
        return list(zip(probed, variables.read(probed)))

    def _add_values(self, step: Step, trained: Sequence[Weight], losses: Sequence[Any], small: Any) -> None:
        step.trained += trained
        step.losses.append(float(sum(np.sum(loss) for loss in losses)))
        step.gradients += small
        self._last_seen = time.perf_counter()

    def _add_tap(self, losses: list[Any], trained: list[Weight], small: list[Any]) -> None:
        """Adds an op to the function, which hands us the step's values."""
        graph = self._tf.compat.v1.get_default_graph()
        losses = [self._tf.convert_to_tensor(loss) for loss in losses]
        ops = places.upstream(loss.op for loss in losses if getattr(loss, "graph", None) is graph)
        used = [*self.weights_of(_captured(graph, places.variables_in(ops))), *trained]
        batch = places.batch_in(ops, lambda tensor: tensor.op.type == "Placeholder")
        outputs = places.outputs_in(graph, ops)
        tap = object()

        def receive(*values: np.ndarray) -> None:
            step, parts = self._step, iter(values)
            if step is None or not self._open_functions:
                self._recorder.cannot_see("it takes gradients in a function that ab did not see start")
                return
            self._taps.append(tap)
            self._used += used
            own = list(itertools.islice(parts, len(losses)))
            self._add_values(step, trained, own, [(weight, next(parts)) for weight, _ in small])
            step.batch += [next(parts) for _ in batch]
            step.outputs += [(name, kind, next(parts)) for name, kind, _ in outputs]

        tensors = [*losses, *(gradient for _, gradient in small), *batch, *(output[2] for output in outputs)]
        self._tf.numpy_function(receive, tensors, [])
        self._turns.after_gradients()
        _mark_as_training(graph, [(used, trained)])

    def _apply(self, original: Function, *args: Any, **kwargs: Any) -> Any:
        # An optimizer may call a function for each weight, and the step is not over before the last.
        self._open_functions += 1
        try:
            result = original(*args, **kwargs)
        finally:
            self._open_functions -= 1
        if self._tf.executing_eagerly():
            self._mark_applied()
        elif self._tf.compat.v1.get_default_graph().building_function:
            self._turns.after_update(self._mark_applied)
        return result

    def _mark_applied(self) -> None:
        self._is_applied, self._last_seen = True, time.perf_counter()

    def _call(self, original: Function, function: Any, *args: Any, **kwargs: Any) -> Any:
        taps = getattr(function.graph, "_ab_training", None)
        if not self._tf.executing_eagerly():
            graph = self._tf.compat.v1.get_default_graph()
            if not (taps and graph.building_function):
                return original(function, *args, **kwargs)
            _mark_as_training(graph, taps)
            if _is_loop_of_kept(graph):
                self._turns.before_repeated_step()
            self._turns.before_forward_pass()
            result = original(function, *args, **kwargs)
            self._turns.after_call()
            return result
        if self._open_functions or not self._recorder.is_here:
            return original(function, *args, **kwargs)
        weights = self.weights_of(argument(args, kwargs, 1, "captured_inputs"))
        if self._open_tapes:
            self.meet_before_call(weights)
            return original(function, *args, **kwargs)
        if not taps and not function.graph.outputs:  # as in a session, assigning to a weight is no use of it
            ops = () if self._recorder.steps else function.graph.get_operations()
            assigned = _captured(function.graph, places.assigned_from_variables(ops))
            self._recorder.before_assigning(self.weights_of(assigned))
            return original(function, *args, **kwargs)
        if taps:
            self._begin_function(function.graph, taps, weights)
        elif any(weight.role or weight.variable().trainable for weight in weights):
            self.settle()
            self.meet(weights, trains=False)
            self._recorder.begin_evaluation(weights)
        else:
            return original(function, *args, **kwargs)
        self._open_functions, self._recorder.draws.doing = 1, "training" if taps else "evaluating"
        try:
            result = original(function, *args, **kwargs)
        finally:
            self._open_functions, self._recorder.draws.doing = 0, None
        if self._has_given_up:
            raise OtherShapes()
        self._last_seen = time.perf_counter()
        if taps and self._recorder.moment == "validation":  # that is, within `fit`
            self._is_applied = True
        if taps:
            self.settle()
        return result

    def _begin_function(self, graph: Any, taps: list[Any], captured: list[Weight]) -> None:
        self.settle()
        if not hasattr(graph, "_ab_weights"):
            used = [weight for weights, _ in taps for weight in weights]
            for turn, (_, trained) in reversed(list(enumerate(taps))):
                for weight in trained:
                    weight.is_trained, weight.patience = True, turn
            used = list(dict.fromkeys([*used, *(weight for weight in captured if weight.is_average)]))
            self.meet(used, trains=True)
            self._recorder.note_places(used)
            graph._ab_weights = used, [trained for _, trained in taps]
        self._running = graph._ab_weights
        self._begin(self._running[0])
        self._watch_function()

    def _watch_function(self) -> None:
        used, turns = self._running
        self._used = [weight for weight in used if weight.is_average]
        if self._recorder.moment != "validation":
            self._before = [probe for trained in turns for probe in self._probe(trained)]


def _is_loop_of_kept(graph: Any) -> bool:
    """`kept.fit` takes several steps in a call, strictly in turn. Other loops may overlap theirs."""
    frames = (frame for frame in callers() if not module_name(frame.f_globals).startswith(_ON_THE_WAY))
    return type(graph).__name__ == "WhileBodyFuncGraph" and module_name(next(frames).f_globals).startswith(
        KEPT
    )


def _mark_as_training(graph: Any, taps: list[Any]) -> None:
    while getattr(graph, "building_function", False):
        known = places.notes_on(graph, "training")
        known += [tap for tap in taps if not any(tap is other for other in known)]
        graph = graph.outer_graph


def _captured(graph: Any, ops: Sequence[Any]) -> list[Any]:
    """The eager handles that these placeholders of a function stand for."""
    tensors = [op.outputs[0] for op in ops]
    while getattr(graph, "building_function", False):
        outer = {id(inner): outer for outer, inner in graph.captures}
        tensors = [outer.get(id(tensor), tensor) for tensor in tensors]
        graph = graph.outer_graph
    return tensors
