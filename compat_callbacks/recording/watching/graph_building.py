"""Watches a script build its graph, for the port of `Session` code.

`migrate` gives the script a text in which each expression passes through `seen`, with its number.
"""

from __future__ import annotations

import builtins
import collections
import functools
import inspect
import itertools
import os
import sys
import threading
from types import FrameType
from typing import Any, Callable, Iterator

from .. import events, hooks
from ..journal import Journal

ENTER, SEEN = "__port_enter__", "__port_seen__"
# A graph is built in the first passes through a line, and the rest only cost time.
_MOST_LOOKS, _MOST_ITEMS = 200, 1000
# By the name of a class of TensorFlow, or of one of its bases.
_KINDS = {
    "SessionInterface": "session",
    "Graph": "graph",
    "VariableScope": "scope",
    "ConfigProto": "config",
    "GPUOptions": "config",
    "Optimizer": "optimizer",
    "ExponentialMovingAverage": "averages",
    "Saver": "saver",
    "FileWriter": "writer",
    "Iterator": "iterator",
    "Distribution": "distribution",
    "RNNCell": "cell",
    "Layer": "layer",
    "Dimension": "dimension",
    "SparseTensor": "tensor",
    "IndexedSlices": "tensor",
}
_MAKERS = {"optimizer", "averages", "cell", "layer"}
_DRAWING = ("Random", "TruncatedNormal", "Multinomial", "Sampler")
_VARYING = ("Placeholder", "Var", "Iterator", "Queue", "Reader", "PyFunc")


class GraphBuilding:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._ticks = itertools.count()
        self._looks: collections.Counter[int] = collections.Counter()
        self._told: dict[int, set[str]] = {}
        self._open_calls: dict[FrameType, list[tuple[int, int]]] = {}
        # These hold their objects, so that no other gets the same `id`.
        self._weights: dict[int, tuple[Any, int]] = {}
        self._makers: dict[int, tuple[Any, str, int, list[events.CallPlace]]] = {}
        self._numbers: dict[int, tuple[Any, int]] = {}
        self._natures: dict[Any, str] = {}
        self._learning: set[Any] = set()  # the ops through which a gradient reaches a trained weight
        self._starts: dict[Any, list[Any]] = {}
        self._chance_sites: dict[Any, set[int]] = {}
        self._tf: Any = None

    def install(self) -> None:
        vars(builtins).update({ENTER: self._enter, SEEN: self._seen})
        hooks.on_import("tensorflow", self._watch)

    def _watch(self, tf: Any) -> None:
        self._tf = tf
        hooks.wrap(tf.Graph, "add_to_collection", self._add_to_collection)
        hooks.wrap(tf.compat.v1.VariableScope, "get_variable", self._get_variable)
        hooks.wrap(sys.modules["tensorflow.python.client.session"].BaseSession, "run", self._run)

    def _enter(self, site: int) -> bool:
        self._open_calls.setdefault(sys._getframe(1), []).append((site, next(self._ticks)))
        return True

    def _seen(self, site: int, value: Any) -> Any:
        frame = sys._getframe(1)
        self._looks[site] += 1
        if self._looks[site] <= _MOST_LOOKS:
            self._look(site, value, frame)
        calls = self._open_calls.get(frame, [])
        if any(each == site for each, _ in calls):
            while calls.pop()[0] != site:  # an exception has left the others open
                pass
            if not calls:
                del self._open_calls[frame]
        return value

    def _look(self, site: int, value: Any, frame: FrameType) -> None:
        leaves = list(itertools.islice(_leaves(value), _MOST_ITEMS))
        kinds = {kind for leaf in leaves for kind in self._kinds(leaf, site)}
        kinds |= {"many"} if isinstance(value, (list, tuple, dict)) else set()
        kinds |= {"repeated"} if self._looks[site] > 1 else set()
        kinds |= set() if threading.current_thread() is threading.main_thread() else {"thread"}
        if kinds & _MAKERS and "many" not in kinds and id(value) not in self._makers:
            kind = min(kinds & _MAKERS)
            self._makers[id(value)] = value, kind, next(self._ticks), self._path()
        if "saver" in kinds and "many" not in kinds and self._path()[-1:] and self._path()[-1][0] == site:
            self._list(site, value._var_list or (), frame)
        elif "many" in kinds and leaves and all(id(leaf) in self._weights for leaf in leaves):
            self._list(site, value, frame)
        self._tell(site, kinds)

    def _tell(self, site: int, kinds: set[str]) -> None:
        if site not in self._told or not kinds <= self._told[site]:
            self._told.setdefault(site, set()).update(kinds)
            self._journal.add(events.SiteSeen(site, sorted(kinds), next(self._ticks)))

    def _list(self, site: int, weights: Any, frame: FrameType) -> None:
        numbers = [self._weights[id(leaf)][1] for leaf in _leaves(weights) if id(leaf) in self._weights]
        self._journal.add(events.VariablesListed(self._place(site, next(self._ticks), frame), numbers))

    def _kinds(self, value: Any, site: int) -> Iterator[str]:
        tf = self._tf
        kind: Any = type(value)
        function = getattr(value, "__func__", None) if inspect.ismethod(value) else value
        if inspect.isfunction(function) and _is_instrumented(function):
            code = function.__code__
            yield f"function:{os.path.basename(code.co_filename)}:{code.co_firstlineno}"
        elif issubclass(kind, type) and _file_of(value):
            yield f"class:{_file_of(value)}:{value.__name__}"
        elif _file_of(kind):
            yield f"object:{_file_of(kind)}:{kind.__name__}"
        elif kind.__name__ == "ndarray":
            yield f"axes:{value.ndim}"
            yield from ["objects"] * (value.dtype == object)
            yield from ["one element"] * bool(value.ndim and value.size == 1)
        elif tf is None:
            return
        elif isinstance(value, tf.Variable):
            yield "variable"
        elif isinstance(value, tf.Operation):
            yield self._kind_of_op(value)
        elif isinstance(value, tf.Tensor) and not hasattr(value, "_numpy"):
            yield from self._kinds_of_tensor(value, site)
        else:
            names = (base.__name__ for base in kind.__mro__ if _is_tensorflows(base))
            yield from itertools.islice((_KINDS[name] for name in names if name in _KINDS), 1)

    def _kind_of_op(self, op: Any) -> str:
        initializers = {weight.initializer for weight, _ in self._weights.values()}

        def initializes(each: Any) -> bool:
            is_group = each.type == "NoOp" and (each.control_inputs or "init" in each.name)
            return each in initializers or bool(is_group and all(map(initializes, each.control_inputs)))

        return "init" if initializes(op) else "op"

    def _kinds_of_tensor(self, tensor: Any, site: int) -> Iterator[str]:
        if tensor.op.type.endswith("Summary"):
            yield "summary"
            tag = self._tf.get_static_value(tensor.op.inputs[0]) if tensor.op.inputs else None
            if tag is not None and tensor.op.type != "MergeSummary":
                yield f"tag:{(tag if isinstance(tag, bytes) else tag.item()).decode()}"
            return
        nature = self._nature(tensor.op)
        yield nature
        yield from ["learns"] * (tensor.op in self._learning)
        yield f"dtype:{tensor.dtype.base_dtype.name}"
        yield f"rank:{tensor.shape.rank}" if tensor.shape.rank is not None else "unknown rank"
        if nature == "chance":
            self._chance_sites.setdefault(tensor.op, set()).add(site)

    def _nature(self, last: Any) -> str:
        """Whether a value follows feeds or state ("tensor"), only random ops ("chance"), or neither."""
        for op in _ancestors(last, self._natures.__contains__):
            parents = {self._natures.get(each, "tensor") for each in _parents(op)}
            if op.type != "StopGradient" and not self._learning.isdisjoint(_parents(op)):
                self._learning.add(op)
            if any(word in op.type for word in _DRAWING):
                parents.add("chance")
            elif op.type.startswith(_VARYING):
                parents.add("tensor")
            self._natures[op] = max(parents, key=["constant", "chance", "tensor"].index, default="constant")
        return self._natures[last]

    def _add_to_collection(self, add: Callable[..., None], graph: Any, name: str, value: Any) -> None:
        add(graph, name, value)
        if not isinstance(value, self._tf.Variable) or id(value) in self._weights:
            return
        self._weights[id(value)] = value, len(self._weights)
        self._learning.update([value.op] * bool(value.trainable))
        # An outer cell is asked for its inner cells' variables too.
        frames = (frame for frame in hooks.callers() if frame.f_code.co_name != "_rnn_get_variable")
        owners = (self._makers.get(id(frame.f_locals.get("self"))) for frame in frames)
        here = self._path()
        _, kind, tick, path = next(filter(None, owners), (None, "", next(self._ticks), here))
        self._journal.add(events.VariableMade(value.op.name, bool(value.trainable), kind, tick, path, here))
        for op in _ancestors(value.initializer, lambda op: False) if kind != "optimizer" else ():
            for site in self._chance_sites.get(op, ()):
                self._tell(site, {"initial"})

    def _get_variable(self, get: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        known = len(self._weights)
        weight = get(*args, **kwargs)
        _, number = self._weights.get(id(weight), (None, known))
        if number < known:
            self._journal.add(events.VariableReused(number, self._path()))
        return weight

    def _run(self, run: Callable[..., Any], session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
        """A port makes its weights once, so it cannot start them afresh after they have been used."""
        fresh, used = vars(session).setdefault("_port_started", (set(), set()))
        ops = [each for each in _leaves(fetches) if isinstance(each, self._tf.Operation)]
        started = {variable for op in ops for variable in self._started_by(op)}
        if started and self._open_calls:
            weights = {each.op for each in session.graph.get_collection("variables")}
            kinds = {"restarts": started & used, "starts weights": started & weights}
            self._tell(self._path()[-1][0], {kind for kind, variables in kinds.items() if variables})
        elif not started:
            used.update(fresh)
        fresh.update(started)
        return run(session, fetches, *args, **kwargs)

    def _started_by(self, op: Any) -> list[Any]:
        if op not in self._starts:
            ancestors = _ancestors(op, lambda _: False) if self._kind_of_op(op) == "init" else []
            self._starts[op] = [each for each in ancestors if each.type.startswith("Var")]
        return self._starts[op]

    def _path(self) -> list[events.CallPlace]:
        """The script's calls that are under way, from the outermost."""
        frames = [frame for frame in hooks.callers() if frame in self._open_calls]
        return [self._place(*self._open_calls[frame][-1], frame) for frame in reversed(frames)]

    def _place(self, site: int, tick: int, frame: FrameType) -> events.CallPlace:
        while frame.f_code.co_name.endswith(("comp>", "genexpr>")) and frame.f_back:
            frame = frame.f_back
        return [site, tick, self._number(frame), self._number(frame.f_locals.get("self"))]

    def _number(self, thing: Any) -> int:
        return -1 if thing is None else self._numbers.setdefault(id(thing), (thing, len(self._numbers)))[1]


def _leaves(value: Any, depth: int = 4) -> Iterator[Any]:
    if not isinstance(value, (list, tuple, dict)):
        yield value
    elif depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item, depth - 1)


def _parents(op: Any) -> list[Any]:
    return [tensor.op for tensor in op.inputs] + list(op.control_inputs)


def _ancestors(last: Any, is_known: Callable[[Any], bool]) -> list[Any]:
    """In the order in which they were made, and without recursion, since a graph can be deep."""
    found, pending = {}, [last]
    while pending:
        op = pending.pop()
        if op not in found and not is_known(op):
            found[op] = op._id
            pending += _parents(op)
    return sorted(found, key=found.__getitem__)


def _is_tensorflows(kind: type) -> bool:
    return str(kind.__module__).startswith(("tensorflow", "tf_keras", hooks.PACKAGE))


def _is_instrumented(function: Any) -> bool:
    return SEEN in function.__code__.co_names


@functools.lru_cache(maxsize=None)
def _file_of(kind: Any) -> str:
    """The name of the script's file that has a class. For a library's class it is empty."""
    methods = (each for base in kind.__mro__ for each in vars(base).values() if inspect.isfunction(each))
    return next(
        (os.path.basename(each.__code__.co_filename) for each in methods if _is_instrumented(each)), ""
    )
