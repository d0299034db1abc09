"""Records the values that pass from TensorFlow to the script."""

from __future__ import annotations

import collections
import functools
import itertools
import sys
import threading
from types import CodeType, FrameType
from typing import Any, Hashable, Iterator, Mapping, Tuple

import numpy as np

from .. import events
from ..chance.origins import orthogonal_gain
from ..chance.streams import is_scripts, package_of
from ..copies import on_kept_import
from ..hooks import PACKAGE, Function, argument, on_import, wrap, wrap_if_present
from ..lines import is_generated, line_of, scripts_line
from ..recorder import Recorder
from ..watching.epochs import output_losses
from ..watching.kerases import Keras, on_model_classes
from . import value_file
from .uses import Uses, uses_in

# The methods of a model, by what they do.
_METHODS = {
    "evaluate": "evaluate evaluate_generator",
    "predict": "predict predict_generator predict_on_batch",
    "test_on_batch": "test_on_batch",
    "train_on_batch": "train_on_batch",
}
# Functions of libraries that hand a tensor's value on to their caller, unchanged.
_HANDING_ON = frozenset(
    [
        "eval",
        "_eval_using_default_session",
        "get_value",
        "batch_get_value",
        "get_weights",
        "<listcomp>",
        "<lambda>",
        "numpy",
        "convert_to_numpy",
        "numpy_text",
        "value_text",
        "__array__",
        "__float__",
        "__int__",
        "__index__",
        "__bool__",
        "__format__",
        "__str__",
        "__repr__",
        "__getattr__",
        "__next__",
        "map_structure",
        "to_numpy",
        "func",
        "error_handler",
        "new_func",
        "wrapper",
        "op_dispatch_handler",
    ]
)
_MODULES_HANDING_ON = ("backend", "monitored_session")
_REMEMBERED_ARRAYS, _MOST_PARTS = 64, 4096
_Path = Tuple[Any, ...]  # of positions and keys


class Values:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._journal = recorder, recorder.journal
        self._file = value_file.Writer(recorder.plan)
        self.count = 0  # of calls
        self._sources: dict[Hashable, int] = {}
        self._lock = threading.Lock()
        # The latest arrays that the script got, by their ids, with their sources.
        self._given: collections.OrderedDict[int, tuple[Any, int]] = collections.OrderedDict()
        self._fed_back: set[int] = set()

    def install(self) -> None:
        on_model_classes(self._watch_model)
        on_kept_import("training.single_batches", self._watch_kept)
        on_kept_import("graphs.functions", self._watch_kept_function)
        on_kept_import(
            "sessions.steps",
            lambda module: wrap_if_present(getattr(module, "_StepTraces", None), "run", self._step),
        )
        on_import("tensorflow_estimator.python.estimator.estimator", self._watch_estimator)

    def watch_tensors(self, tf: Any) -> None:
        """After `Sessions`, so as to see what the script sees."""
        self._tf, modules = tf, sys.modules
        session = modules["tensorflow.python.client.session"].BaseSession
        wrap(session, "run", self._run)
        wrap(session, "partial_run", self._run)
        wrap(session, "_make_callable_from_options", self._make_callable)
        wrap(modules["tensorflow.python.framework.ops"]._EagerTensorBase, "_numpy", self._numpy)
        if self._recorder.plan.name != "A":
            wrap(modules["tensorflow.python.eager.def_function"].Function, "__call__", self._compute)
            iterators = modules["tensorflow.python.data.ops.iterator_ops"]
            wrap_if_present(getattr(iterators, "OwnedIterator", None), "__next__", self._compute)

    def _watch_model(self, keras: Keras, model_class: type) -> None:
        for method, names in _METHODS.items():
            for name in names.split():
                wrapper = wrap_if_present if name.endswith("_generator") else wrap
                wrapper(model_class, name, functools.partial(self._method, method))
        wrap(model_class, "fit", self._fit)
        wrap_if_present(model_class, "fit_generator", self._fit)

    def _watch_kept(self, module: Any) -> None:
        _watch_part(module, "predict", functools.partial(self._method, "predict"))
        _watch_part(module, "fit", self._fit)

    def _watch_kept_function(self, module: Any) -> None:
        _watch_part(module, "function", self._make_callable)

    def _watch_estimator(self, module: Any) -> None:
        for estimator in filter(None, (getattr(module, name, None) for name in ("Estimator", "EstimatorV2"))):
            if "evaluate" in vars(estimator):
                wrap(estimator, "evaluate", functools.partial(self._method, "Estimator.evaluate"))
                wrap(estimator, "predict", self._predictions)

    def _method(self, method: str, original: Function, *args: Any, **kwargs: Any) -> Any:
        frame = _script_calling_method()
        result = original(*args, **kwargs)
        uses = frame and uses_in(frame)
        # Keras 3 gives a running mean for a batch, which is of no account to a script that drops it.
        if frame and uses and (uses.parts != () or not method.endswith("_on_batch")):
            self._note_feeds([*args[1:], *kwargs.values()])
            rows = _rows_of(argument(args, kwargs, 1, "x"))
            shown = _without_unseen_losses(args[0], result, uses) if method == "evaluate" else result
            self._add(method, frame, shown, uses, rows, with_step=method == "train_on_batch")
        return result

    def _fit(self, original: Function, *args: Any, **kwargs: Any) -> Any:
        frame, first_step = _script_calling_method(), self._recorder.steps
        history = original(*args, **kwargs)
        uses = frame and uses_in(frame)
        if frame and uses and uses.is_read and self._recorder.is_here:
            logs = getattr(history, "history", {})
            read = {key: _means(logs[key]) for key in logs if uses.sees(key, 0)}
            self._journal.add(events.HistoryRead(line_of(frame), first_step, self._recorder.steps, read))
        return history

    def _predictions(self, original: Function, *args: Any, **kwargs: Any) -> Iterator[Any]:
        for prediction in original(*args, **kwargs):
            frame = _script_calling_method()
            if frame:
                self._add("Estimator.predict", frame, prediction, uses_in(frame))
            yield prediction

    def _run(self, original: Function, session: Any, *args: Any, **kwargs: Any) -> Any:
        frame, steps = _script_getting_value(), self._recorder.steps
        result = original(session, *args, **kwargs)
        if frame:
            given, caller = result, sys._getframe(2).f_globals.get("__name__")
            if str(caller).endswith("monitored_session"):  # its hooks fetch things too
                given = result.get("caller") if isinstance(result, dict) else None
            elif not steps:
                given = _without_orthogonal_draws(argument(args, kwargs, 0, "fetches"), result)
            feeds = argument(args, kwargs, 1, "feed_dict")
            fed = list(feeds.values()) if isinstance(feeds, Mapping) else []
            self._note_feeds(fed)
            self._add("run", frame, given, uses_in(frame), _rows_of(fed), self._recorder.steps > steps)
        return result

    def _step(self, original: Function, traces: Any, owner: Any, fed: Any) -> Any:
        """`kept.step` stands for a session's `run`."""
        frame, steps = _script_calling_method(), self._recorder.steps
        result = original(traces, owner, fed)
        if frame:
            self._note_feeds(fed)
            self._add("run", frame, result, uses_in(frame), _rows_of(fed), self._recorder.steps > steps)
        return result

    def _make_callable(self, original: Function, *args: Any, **options: Any) -> Function:
        """What `keras.backend.function` runs, and what `kept.function` returns."""
        function = original(*args, **options)

        def call(*feeds: Any, **kwargs: Any) -> Any:
            frame, steps = _script_getting_value(), self._recorder.steps
            result = function(*feeds, **kwargs)
            if frame:
                self._add("run", frame, result, uses_in(frame), _rows_of(feeds), self._recorder.steps > steps)
            return result

        return call

    def _numpy(self, original: Function, tensor: Any) -> Any:
        array = original(tensor)
        frame = _script_getting_value()
        if frame:
            self._add("tensor", frame, array, Uses())
        return array

    def _compute(*given: Any, **kwargs: Any) -> Any:
        self, original, args = given[0], given[1], given[2:]
        result = original(*args, **kwargs)
        if is_scripts(sys._getframe(2)):
            self.note_computed(result)
        return result

    def note_computed(self, result: Any) -> None:
        """A port may keep as a tensor what the old script had to fetch."""
        if self._recorder.plan.name != "A" and self._recorder.is_here and self._tf.executing_eagerly():
            arrays = [part.numpy() for _, part in _parts(result) if type(part).__name__ == "EagerTensor"]
            self._add("computed", None, arrays, Uses(()))

    def _note_feeds(self, feeds: Any) -> None:
        for _, part in _parts(feeds):
            source = self._given.get(id(part), (None, None))[1]
            if source is not None and source not in self._fed_back:
                self._fed_back.add(source)
                self._journal.add(events.FedBack(source))

    def _add(
        self,
        method: str,
        frame: FrameType | None,
        result: Any,
        uses: Uses,
        rows: int = 0,
        with_step: bool = False,
    ) -> None:
        parts = [(path, part) for path, part in _parts(result) if _is_data(part)]
        if parts and not self._recorder.is_here:
            if method != "tensor":
                self._recorder.cannot_see("it gets values from TensorFlow in another process")
            return
        line = "" if frame is None else scripts_line() if is_generated(frame) else line_of(frame)
        length = len(result) if isinstance(result, (list, tuple)) else 0
        with self._lock:
            facts, values = (self.count, self._recorder.steps, rows, self._file.width), []
            self.count += bool(parts)
            for path, part in parts:
                is_seen = uses.sees(path[0], length) if path else uses.parts != ()
                source = self._source(method, line, path, is_seen, with_step)
                values.append(value_file.value_of(part, source, *facts))
                if isinstance(part, np.ndarray) and method not in ("tensor", "computed"):
                    self._given[id(part)] = part, source
                    if len(self._given) > _REMEMBERED_ARRAYS:
                        self._given.popitem(last=False)
            if self._recorder.plan.name != "A":
                for path, classes in _classes_in(parts):
                    source = self._source("computed", line, path, False, False)
                    values.append(value_file.value_of(classes, source, *facts))
            self._file.add(values)

    def _source(self, method: str, line: str, path: _Path, is_seen: bool, with_step: bool) -> int:
        key = method, line, path, is_seen, with_step
        if key not in self._sources:
            self._sources[key] = len(self._sources)
            self._journal.add(events.ValueSource(method, line, list(path), is_seen, with_step))
        return self._sources[key]


def _watch_part(module: Any, name: str, watcher: Function) -> None:
    if hasattr(module, "registry"):
        wrap(module, name, watcher)
        module.registry.helper(getattr(module, name))
    else:  # a copy
        wrap_if_present(module, name, watcher)


def _script_calling_method() -> FrameType | None:
    """None if it is Keras that calls, from another of the watched methods."""
    frame = sys._getframe(2).f_back
    while frame is not None and not is_scripts(frame):
        if frame.f_code in (Values._method.__code__, Values._fit.__code__):
            return None
        frame = frame.f_back
    return frame


def _script_getting_value() -> FrameType | None:
    frame = sys._getframe(1).f_back
    while frame is not None:
        role = _roles.get(frame.f_code)
        if role is None:
            role = _roles[frame.f_code] = _role_of(frame)
        if role != "hands on":
            return frame if role == "script" else None
        frame = frame.f_back
    return None


_roles: dict[CodeType, str] = {}


def _role_of(frame: FrameType) -> str:
    name, module = frame.f_code.co_name, str(frame.f_globals.get("__name__"))
    if is_scripts(frame):
        return "script"
    if package_of(frame) == PACKAGE:
        is_wrapper = name in ("watched", "<lambda>", "call") or module.endswith(".internals.patching")
        is_wrapper |= ".legacy." in module and (name in _HANDING_ON or name == "run")
        return "hands on" if is_wrapper else "keeps"
    is_call = name in ("run", "__call__", "_call", "_legacy_call") and module.endswith(_MODULES_HANDING_ON)
    return "hands on" if is_call or name in _HANDING_ON or package_of(frame) == "numpy" else "keeps"


def _without_unseen_losses(model: Any, result: Any, uses: Uses) -> Any:
    """Kerases average the loss of each output in different ways. The total stands for them."""
    names, hidden = model.metrics_names, output_losses(model)
    if not isinstance(result, list):
        return result
    return [
        None if name in hidden and not uses.sees(position, len(result)) else part
        for position, (name, part) in enumerate(itertools.zip_longest(names[: len(result)], result))
    ]


def _without_orthogonal_draws(fetches: Any, result: Any) -> Any:
    """Each Keras makes another matrix of the same random numbers. They are judged as first weights."""
    if not isinstance(fetches, list):
        return result

    def is_drawn(fetch: Any, value: Any) -> bool:
        is_recurrent = "recurrent_kernel" in str(getattr(fetch, "name", "")) and isinstance(value, np.ndarray)
        return is_recurrent and abs((orthogonal_gain(value) or 0) - 1) < 1e-4

    return [None if is_drawn(fetch, value) else value for fetch, value in zip(fetches, result)]


def _parts(nested: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    if isinstance(nested, Mapping):
        for key, part in nested.items():
            yield from _parts(part, (*path, key if isinstance(key, (str, int)) else str(key)))
    elif isinstance(nested, (list, tuple)) and len(nested) <= _MOST_PARTS:
        for position, part in enumerate(nested):
            yield from _parts(part, (*path, position))
    else:
        yield path, nested


def _is_data(part: Any) -> bool:
    """Summaries are judged in the logs, and a traced function has no values."""
    if isinstance(part, bytes):
        return not _is_summary(part)
    return isinstance(part, (np.ndarray, np.generic, int, float, str)) or type(part).__name__ == "EagerTensor"


def _is_summary(data: bytes) -> bool:
    from google.protobuf.message import DecodeError

    summary = sys.modules["tensorflow.core.framework.summary_pb2"].Summary()
    try:
        summary.ParseFromString(data)
    except (DecodeError, UnicodeDecodeError):
        return False
    return not data or (len(summary.value) > 0 and all(value.WhichOneof("value") for value in summary.value))


def _classes_in(parts: list[tuple[_Path, Any]]) -> Iterator[tuple[_Path, np.ndarray]]:
    """One side may take the likeliest class in TensorFlow, and the other in NumPy."""
    for path, part in parts:
        array = np.asarray(part)
        if array.dtype.kind == "f" and array.ndim in (2, 3) and array.size and array.shape[-1] > 1:
            yield (*path, "argmax"), array.argmax(-1)


def _rows_of(feeds: Any) -> int:
    arrays = (part for _, part in _parts(feeds) if isinstance(part, np.ndarray) and part.ndim)
    return len(next(arrays, ()))


def _means(values: Any) -> list[float]:
    return [float(np.mean(value_file.numbers_of(value))) for value in values]
