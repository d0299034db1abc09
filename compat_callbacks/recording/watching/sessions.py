"""Watches every run of a `Session`: a script's own loops, and each Keras in graph mode."""

from __future__ import annotations

import collections
import re
import sys
from typing import Any, Callable, Hashable, Iterable, Mapping, Sequence

import numpy as np

from ..chance import pruning
from ..hooks import Function, Scope, callers, wrap
from ..lockstep.pairing import layer_of
from ..lockstep.weights import Weight, role_of
from ..recorder import Recorder, Step
from . import places
from .places import Node

_OPTIMIZING = re.compile(r"(Resource)?(Sparse)?Apply")
_WRITING = re.compile(r"(Resource)?((Sparse)?Apply|Scatter)|Assign")
# Asking whether a variable has a value, or saving it, is no use of it.
_NO_USE = re.compile(rf"{_WRITING.pattern}|.*Initialized|Save|.*Summary")
_NORMALIZING = ("moving_mean", "moving_variance")
_CALLS = ("StatefulPartitionedCall", "If")
# Set during the recorder's own runs.
_unwatched = Scope()


def note_gradients(losses: Sequence[Any], variables: Sequence[Any], gradients: Sequence[Any]) -> None:
    """Called when gradients are added to a graph that sessions run."""
    # An op's gradient may take gradients of its own, as batch normalization's does for a gradient penalty.
    if any(frame.f_code.co_name == "_GradientsHelper" for frame in callers()):
        return
    for variable, gradient in zip(variables, gradients):
        op = places.op_of_variable(variable)
        if gradient is not None and op is not None:
            places.notes_on(op.graph, "gradients").append((losses, op, gradient))


class Store:
    """A session's variables. It uses ops that they come with, since the graph may be finalized."""

    def __init__(self, session: Any, number: int) -> None:
        self.session, self._number = session, number
        self.programs: dict[Hashable, Program] = {}
        self._weights: dict[Node, Weight | None] = {}

    def weights(self, ops: Iterable[Node]) -> list[Weight]:
        ops = list(ops)
        for op in ops:
            if op not in self._weights:
                self._weights[op] = self._new_weight(op)
        return [weight for weight in map(self._weights.get, ops) if weight]

    def averages_beside(self, trained: Sequence[Weight]) -> list[Weight]:
        """A script that forgets the UPDATE_OPS never touches them, and its port does."""
        layers = {layer_of(weight.name) for weight in trained if weight.role in ("gamma", "beta")}
        ops = (
            op
            for op in (self.session.graph.get_operations() if layers else ())
            if layer_of(op.name) in layers and role_of(op.name) in _NORMALIZING and places.variable_behind(op)
        )
        return self.weights(ops)

    def _new_weight(self, op: Node) -> Weight | None:
        users = sorted(op.outputs[0].consumers(), key=lambda user: user._id)
        readers = [user.outputs[0] for user in users if user.type == "ReadVariableOp"]
        value = op.outputs[0] if op.type != "VarHandleOp" else next(iter(readers), None)
        setter = next((user for user in users if user.type in ("Assign", "AssignVariableOp")), None)
        if value is None or setter is None or not value.dtype.is_floating:
            return None
        return Weight(op.name, (self._number, op._id), self, (value, setter))

    def read(self, variables: Sequence[Any]) -> list[np.ndarray]:
        with _unwatched.set_to(True):
            return self.session.run([value for value, _ in variables])

    def assign(self, pairs: Sequence[tuple[Any, np.ndarray]]) -> None:
        feeds: dict[Any, np.ndarray] = {}
        setters, later = [], []
        for variable, value in pairs:
            first_value = variable[1].inputs[1]
            if first_value.name in feeds:  # two variables start from one tensor
                later.append((variable, value))
                continue
            self.session.graph._unfeedable_tensors.discard(first_value)
            feeds[first_value.name] = value
            setters.append(variable[1])
        with _unwatched.set_to(True):
            self.session.run(setters, feeds)
        if later:
            self.assign(later)


class Program:
    """What running some fetches with some feeds does, and what more to fetch in order to watch it."""

    def __init__(self, store: Store, fetches: Sequence[Any], fed: Iterable[str]) -> None:
        self._graph, self._fed = store.session.graph, set(fed)
        targets = [getattr(fetch, "op", fetch) for fetch in fetches if fetch.name not in self._fed]
        ops = set(places.upstream(targets, lambda op: [*self._sources(op), *op.control_inputs]))
        writes = [op for op in ops if _WRITING.match(op.type)]
        written = {places.variable_behind(op.inputs[0].op) for op in writes}
        gradients = self._applied_gradients(ops, written)
        optimizers = sorted((op for op in writes if _OPTIMIZING.match(op.type)), key=lambda op: op._id)
        trained = [variable for _, variable, _ in gradients]
        trained += [places.variable_behind(op.inputs[0].op) for op in optimizers]
        self.trained = store.weights(dict.fromkeys(filter(None, trained)))
        self.random_ops = set(filter(pruning.may_count, ops))
        self.assigned: list[Weight] = []
        self.is_new, self.writes = True, bool(writes)
        losses = list({loss.name: loss for losses, _, _ in gradients for loss in losses}.values())
        by_loss: dict[tuple[str, ...], list[Weight]] = {}
        for its_losses, variable, _ in gradients:
            by_loss.setdefault(tuple(loss.name for loss in its_losses), []).extend(store.weights([variable]))
        self.turns = list(by_loss.values())
        if self.trained:
            used = places.upstream([loss.op for loss in losses] or optimizers, self._sources)
            also = store.weights(sorted(filter(None, written), key=lambda op: op._id))
            also = [*self.trained, *(weight for weight in also if weight.is_average)]
        else:
            computed = [op for op in targets if not places.variable_behind(op)]
            used, also = places.upstream(computed, self._used_sources), []
            self.assigned = store.weights(places.assigned_from_variables(writes))
        found = store.weights(places.variables_in(used))
        if self.trained and not losses:  # these would include the optimizer's own
            found = [weight for weight in found if weight.role or weight in self.trained]
        self.weights = list(dict.fromkeys([*found, *also, *store.averages_beside(self.trained)]))
        is_complete = all(op.type != "Placeholder" for op in used)
        self._losses = [loss for loss in losses if is_complete and self._graph.is_fetchable(loss)]
        self._gradients = [
            (weight, gradient)
            for _, variable, gradient in gradients
            for weight in store.weights([variable])
            if places.is_small(gradient, weight.role) and self._graph.is_fetchable(gradient)
        ]
        outputs = places.outputs_in(self._graph, used) if self._losses else []
        self._outputs = [output for output in outputs if self._graph.is_fetchable(output[2])]
        around = dict.fromkeys(tensor.op for op in used for tensor in op.inputs)
        batch = places.batch_in(around, lambda tensor: tensor.name in self._fed) if self.weights else []
        self._batch = [
            t for t in batch if t.name in self._fed or (t.op in ops and self._graph.is_fetchable(t))
        ]
        tensors: list[Any] = [
            *self._losses,
            *self._batch,
            *(part[-1] for part in (*self._gradients, *self._outputs)),
        ]
        self.extras = [name for name in dict.fromkeys(t.name for t in tensors) if name not in self._fed]
        # Summaries of weights race with the update. A `tf.function` reads first, so they run before it.
        merged = (tensor for op in ops if op.type == "MergeSummary" and self.trained for tensor in op.inputs)
        fetched = {fetch.name for fetch in fetches}
        self.early = [t.name for t in merged if t.name not in fetched and self._is_of_variables_alone(t.op)]

    def _is_of_variables_alone(self, summary: Node) -> bool:
        def is_pure(op: Node) -> bool:
            return not (op.op_def.is_stateful or _WRITING.match(op.type) or op.type.startswith("Placeholder"))

        ops = places.upstream([summary], lambda op: [*places.sources_in_graph(op), *op.control_inputs])
        if not self._graph.is_fetchable(summary) or any(
            t.name in self._fed for op in ops for t in op.outputs
        ):
            return False
        return all(places.variable_behind(op) or is_pure(op) for op in ops)

    def _sources(self, op: Node) -> list[Node]:
        return [tensor.op for tensor in op.inputs if tensor.name not in self._fed]

    def _used_sources(self, op: Node) -> list[Node]:
        return [] if _NO_USE.match(op.type) else self._sources(op)

    def _applied_gradients(self, ops: set[Node], written: set[Node]) -> list[Any]:
        def is_applied(variable: Node, gradient: Any) -> bool:
            made = getattr(gradient, "values", gradient).op
            users = (user for user in variable.outputs[0].consumers() if user in ops)
            in_call = (
                user.type in _CALLS and user._id > made._id and "grad" not in user.name for user in users
            )
            return made in ops and (variable in written or any(in_call))

        return [note for note in places.notes_on(self._graph, "gradients") if is_applied(*note[1:])]

    def step_from(self, values: Mapping[str, Any]) -> Step:
        step = Step()
        step.trained = self.trained
        step.losses = [float(np.sum(values[loss.name])) for loss in self._losses]
        step.batch = [values[tensor.name] for tensor in self._batch if tensor.name in values]
        step.outputs = [(name, kind, values[tensor.name]) for name, kind, tensor in self._outputs]
        step.gradients = [(weight, values[tensor.name]) for weight, tensor in self._gradients]
        return step


class Sessions:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._count = 0

    def install(self) -> None:
        self._module = sys.modules["tensorflow.python.client.session"]
        session = self._module.BaseSession
        wrap(session, "run", self._run)
        wrap(session, "make_callable", self._make_callable)
        wrap(session, "_make_callable_from_options", self._make_callable_from_options)
        wrap(session, "partial_run_setup", self._partial_run)
        wrap(session, "close", self._close)

    def _store(self, session: Any) -> Store:
        if "_ab_store" not in vars(session):
            self._count += 1
            session._ab_store = Store(session, self._count)
        return session._ab_store

    def _flat(self, session: Any, fetches: Any) -> list[Any]:
        with session.graph.as_default():
            return list(self._module._FetchMapper.for_fetch(fetches).unique_fetches())

    def _run(
        self, original: Function, session: Any, fetches: Any, feed_dict: Any = None, *args: Any, **kw: Any
    ) -> Any:
        if _unwatched.value or session._closed:
            return original(session, fetches, feed_dict, *args, **kw)
        store, flat = self._store(session), self._flat(session, fetches)
        feeds = _by_name(session.graph, feed_dict or {})
        key = tuple(fetch.name for fetch in flat), tuple(feeds)
        if key not in store.programs:
            store.programs[key] = Program(store, flat, feeds)
        program = store.programs[key]

        def run() -> tuple[Any, dict[str, Any]]:
            fed = feed_dict
            if program.early:
                fed = {**(fed or {}), **original(session, {name: name for name in program.early})}
            results, extras = original(session, [fetches, program.extras], fed, *args, **kw)
            return results, {**feeds, **dict(zip(program.extras, extras))}

        return self._watch(program, run)

    def _make_callable(
        self, original: Function, session: Any, fetches: Any, feed_list: Any = None, **kw: Any
    ) -> Any:
        return lambda *values, **options: session.run(fetches, dict(zip(feed_list or (), values)), **options)

    def _make_callable_from_options(self, original: Function, session: Any, options: Any) -> Any:
        """Keras's way to run a graph."""
        names = [*options.fetch, *options.target]
        connected = {link.to_tensor: link.from_tensor for link in options.tensor_connection}
        fetches = [session.graph.as_graph_element(name) for name in names]
        program = Program(self._store(session), fetches, [*options.feed, *connected])
        wanted = [*program.extras, *(connected.values() if program.weights else ())]
        extended = type(options)()
        extended.CopyFrom(options)
        extended.fetch.extend(name for name in dict.fromkeys(wanted) if name not in options.fetch)
        function = original(session, extended)
        feed_names, fetch_names, count = list(options.feed), list(extended.fetch), len(options.fetch)

        def call(*feeds: Any, **kwargs: Any) -> Any:
            def run() -> tuple[Any, dict[str, Any]]:
                results = function(*feeds, **kwargs)
                values = dict(zip([*feed_names, *fetch_names], [*feeds, *results]))
                values.update({to: values[source] for to, source in connected.items() if source in values})
                return results[:count], values

            return self._watch(program, run)

        return call

    def _watch(self, program: Program, run: Callable[[], tuple[Any, dict[str, Any]]]) -> Any:
        recorder = self._recorder
        if not recorder.is_here:
            if program.trained:
                recorder.cannot_see("it trains in another process")
            return run()[0]
        recorder.before_assigning(program.assigned)
        doing: str | None
        if program.trained:
            recorder.settle()
            if program.is_new:
                for weight in program.trained:
                    weight.is_trained = True
                recorder.meet(program.weights, trains=True)
                recorder.note_places(program.weights)
                program.is_new = False
            recorder.begin_step(program.weights, program.turns)
            doing = "training"
        elif program.weights:
            recorder.begin_evaluation(program.weights)
            doing = "evaluating"
        else:
            doing = "initializing" if program.writes else None
        # Threads that fill queues run beside the training, and must not change what it draws.
        before, recorder.draws.doing = recorder.draws.doing, doing or recorder.draws.doing
        if doing or not before:
            recorder.draws.ordinals.running = program.random_ops
        try:
            results, values = run()
        finally:
            if doing:
                recorder.draws.doing = before
        if program.weights:
            step = program.step_from(values)
            recorder.rows_in_batch = next((len(array) for array in step.batch if np.ndim(array)), 1)
            if program.trained:
                recorder.end_step(step, program.weights)
        return results

    def _partial_run(self, original: Function, session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
        if Program(self._store(session), self._flat(session, fetches), ()).trained:
            self._recorder.cannot_see("it trains by `partial_run`")
        return original(session, fetches, *args, **kwargs)

    def _close(self, original: Function, session: Any) -> None:
        if "_ab_store" in vars(session) and not session._closed and self._recorder.is_here:
            self._recorder.set_aside(session._ab_store)
        original(session)


def _by_name(graph: Any, feeds: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys may be names, variables, sparse tensors, or tuples of tensors such as an LSTM's state."""
    named, waiting = {}, collections.deque(feeds.items())
    while waiting:
        key, value = waiting.popleft()
        if isinstance(key, tuple):
            waiting.extend(zip(key, value))
        elif hasattr(key, "indices"):
            waiting.extend(zip((key.indices, key.values, key.dense_shape), value))
        else:
            named[graph.as_graph_element(key, allow_operation=False).name] = value
    return named
