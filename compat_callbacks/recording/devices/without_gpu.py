"""Lets what only a GPU could run do so on the CPU, where TensorFlow sees no GPU."""

from __future__ import annotations

import copy
import functools
import importlib
import inspect
import sys
from typing import Any, Callable

from ..hooks import Function, wrap
from . import cudnn, layouts

LAYOUTS = "ops on `channels_first` images"
_listeners: list[Callable[[str], None]] = []


def install(tell: Callable[[str], None], always_places_softly: bool = False) -> None:
    """`tell` hears the kind of each thing that is moved to the CPU. A later call changes nothing."""
    if _listeners:
        return
    _listeners.append(tell)
    tf = importlib.import_module("tensorflow.compat.v1")
    kinds: list[tuple[Any, str, Function, str]] = [
        (layouts, "nn array", layouts.needs_gpu, LAYOUTS),
        (cudnn, "cudnn_rnn", functools.partial(cudnn.needs_gpu, tf), "cuDNN's recurrent layers"),
    ]
    replacements = {}
    for kind, modules, needs_gpu, what in kinds:
        for module in modules.split():
            generated = importlib.import_module(f"tensorflow.python.ops.gen_{module}_ops")
            for name, op in vars(generated).items():
                if inspect.isfunction(op) and kind.OPS.match(name) and not name.endswith("eager_fallback"):
                    replacements[id(op)] = _stand_in(tf, op, needs_gpu, kind.run, what)
    _replace_everywhere(replacements)
    sessions = importlib.import_module("tensorflow.python.client.session")
    wrap(sessions.BaseSession, "__init__", functools.partial(_place_softly, tf, always_places_softly))


def has_gpu(tf: Any) -> bool:
    """This creates no device, so a script can still give its options."""
    return bool(tf.config.experimental.get_visible_devices("GPU"))


def _tell(what: str) -> None:
    _listeners[0](what)


def _stand_in(tf: Any, op: Function, needs_gpu: Function, run: Function, what: str) -> Function:
    names = list(inspect.signature(op).parameters)

    @functools.wraps(op)
    def on_any_device(*args: Any, **kwargs: Any) -> Any:
        arguments = {**dict(zip(names, args)), **kwargs}
        if not needs_gpu(arguments) or has_gpu(tf):
            return op(*args, **kwargs)
        _tell(what)
        return run(tf, op, arguments)

    # AutoGraph leaves a function with this mark as it is.
    vars(on_any_device)["autograph_info__"] = None
    return on_any_device


def _replace_everywhere(replacements: dict[int, Function]) -> None:
    """Star imports have copied the generated functions, and `tf.raw_ops` has clones of the same names."""
    by_name = {function.__name__: function for function in replacements.values()}
    for path, module in list(sys.modules.items()):
        if not path.startswith("tensorflow") or module is None:
            continue
        names, is_raw = vars(module), path.endswith(".raw_ops")
        for name, value in list(names.items()):
            found = by_name.get(getattr(value, "__name__", "")) if is_raw else replacements.get(id(value))
            if found:
                names[name] = found


def _place_softly(
    tf: Any,
    always: bool,
    create: Function,
    session: Any,
    target: Any = "",
    graph: Any = None,
    config: Any = None,
) -> None:
    """A session would refuse what was made inside `tf.device("/gpu:0")`."""
    if not target and isinstance(config, (tf.ConfigProto, type(None))) and (always or not has_gpu(tf)):
        context = importlib.import_module("tensorflow.python.eager.context").context()
        config = copy.deepcopy(context.config if config is None else config)
        was_soft, config.allow_soft_placement = config.allow_soft_placement, True
        create(session, target, graph, config)
        if not (was_soft or has_gpu(tf)) and any("GPU" in op.device for op in session.graph.get_operations()):
            _tell("ops inside `tf.device` for a GPU")
    else:
        create(session, target, graph, config)
