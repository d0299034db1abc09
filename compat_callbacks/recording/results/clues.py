"""Notes what a cause needs: the lines of steps, weights, layers and optimizers, and their settings.

No verdict rests on these, so a library that keeps them elsewhere only makes the cause less exact.
"""

from __future__ import annotations

import collections
import numbers
import sys
from typing import Any

from .. import events
from ..copies import KEPT, module_of
from ..hooks import Function, callers, on_import, wrap_if_present
from ..lines import scripts_line
from ..recorder import Recorder
from ..watching.layers import LAYER_MODULES
from ..watching.tapes import OPTIMIZERS

# Things are described after the next step, when they are built and compiled. Until then they are kept alive.
_MOST_WAITING = 200
_OF_LAYERS = (
    *("activation", "recurrent_activation", "reset_after", "return_sequences", "go_backwards", "mask_zero"),
    *("rate", "dropout", "recurrent_dropout", "stddev", "momentum", "epsilon", "padding", "trainable"),
)
_PENALTIES = ("kernel", "bias", "embeddings", "recurrent", "activity")
_OF_OPTIMIZERS = ("clipnorm", "clipvalue", "global_clipnorm")
_USUAL_NAMES = {"beta1": "beta_1", "beta2": "beta_2", "use_nesterov": "nesterov"}
_VARIABLES = {
    "tensorflow.python.ops.resource_variable_ops": "ResourceVariable",
    "tensorflow.python.ops.variables tensorflow.python.ops.ref_variable": "RefVariable",
}


class Clues:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._waiting: collections.deque[tuple[Function, Any, str]] = collections.deque()
        self._lines_in_graphs: dict[str, str] = {}
        self._weights_told, self._clips_jointly = 0, False
        self._tape_line = self._step_line = ""

    def install(self) -> None:
        self._watch(LAYER_MODULES, "Layer", self._new_layer)
        self._watch("tensorflow.python.keras.optimizers", "Optimizer", self._new_optimizer)
        # Only standalone Keras has this module, whereas today's has a `keras.optimizers` too.
        on_import(
            "keras.engine.training",
            lambda training: wrap_if_present(training.optimizers.Optimizer, "__init__", self._new_optimizer),
        )
        for modules, method in OPTIMIZERS.items():
            self._watch(modules, method.partition(".")[0], self._new_optimizer)
        for modules, name in _VARIABLES.items():
            self._watch(modules, name, self._new_variable)
        self._recorder.after_step.append(self._after_step)

    def watch_tensorflow(self, tf: Any) -> None:
        def enter(original: Function, tape: Any) -> Any:
            result = original(tape)
            # An eager step is counted only when something else begins, on another line.
            if tf.executing_eagerly():
                self._tape_line = scripts_line()
            return result

        def global_norm(original: Function, *args: Any, **kwargs: Any) -> Any:
            self._clips_jointly |= sys._getframe(2).f_code.co_name == "clip_by_global_norm"
            return original(*args, **kwargs)

        wrap_if_present(tf.GradientTape, "__enter__", enter)
        wrap_if_present(sys.modules.get("tensorflow.python.ops.clip_ops"), "global_norm", global_norm)

    def _watch(self, modules: str, name: str, replacement: Function) -> None:
        def patch(module: Any) -> None:
            kind = vars(module).get(name)
            if kind is not None and kind.__module__ == module.__name__:
                wrap_if_present(kind, "__init__", replacement)

        on_import(modules, patch)

    def _new_variable(self, original: Function, variable: Any, *args: Any, **kwargs: Any) -> None:
        original(variable, *args, **kwargs)
        line = vars(variable)["_ab_line"] = scripts_line()
        if getattr(variable, "_in_graph_mode", True):
            self._lines_in_graphs[variable.name.rpartition(":")[0]] = line

    def _new_layer(self, original: Function, layer: Any, *args: Any, **kwargs: Any) -> None:
        original(layer, *args, **kwargs)
        self._wait(_describe_layer, layer)

    def _new_optimizer(self, original: Function, optimizer: Any, *args: Any, **kwargs: Any) -> None:
        given: dict[str, Any] = {}
        for frame in callers():
            if frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is optimizer:
                given = {**frame.f_locals, **frame.f_locals.get("kwargs", {}), **given}
        original(optimizer, *args, **kwargs)
        self._wait(_describe_optimizer, (optimizer, original.__module__, given))

    def _wait(self, describe: Function, thing: Any) -> None:
        self._waiting.append((describe, thing, scripts_line()))
        self._describe(leaving=_MOST_WAITING)

    def _describe(self, leaving: int) -> None:
        while len(self._waiting) > leaving and self._recorder.is_here:
            describe, thing, line = self._waiting.popleft()
            described = describe(thing, line)
            if self._clips_jointly and isinstance(described, events.OptimizerMade):
                described.settings.setdefault("global_clipnorm", True)
            self._recorder.journal.add(described)

    def _after_step(self) -> None:
        line, self._tape_line = self._tape_line or scripts_line(), ""
        if line != self._step_line:
            self._step_line = line
            self._recorder.journal.add(events.StepsFrom(self._recorder.steps - 1, line))
        self.tell()

    def tell(self) -> None:
        self._describe(leaving=0)
        weights = self._recorder.weights[self._weights_told :]
        self._weights_told += len(weights)
        for weight in weights:
            variable = weight.variable() if callable(weight.variable) else None
            line = getattr(variable, "_ab_line", None) or self._lines_in_graphs.get(weight.name, "")
            self._recorder.journal.add(events.WeightMade(weight.number or 0, line))


def _plain(value: Any) -> Any:
    """A setting as JSON holds it, or None."""
    if isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    name = getattr(value, "__name__", None)
    return name if isinstance(name, str) else None


def _describe_layer(layer: Any, line: str) -> events.Event:
    # Properties are left alone, since they may compute or raise.
    own = {key.lstrip("_"): value for key, value in vars(layer).items()}
    own = {**vars(own["cell"]), **own} if hasattr(own.get("cell"), "__dict__") else own
    settings = {name: _plain(own.get(name)) for name in _OF_LAYERS}
    if "activation" in own and own["activation"] is None:
        settings["activation"] = "linear"
    for name in (f"{part}_regularizer" for part in _PENALTIES):
        if own.get(name) is not None:
            settings[name] = True
    loss = own.get("loss")
    if loss is not None:
        settings.update(loss=_plain(loss) or type(loss).__name__)
        settings.update(from_logits=bool(getattr(loss, "from_logits", False)))
    # A layer of `tf.layers` goes by its scope, as its variables do.
    name = getattr(own.get("scope"), "name", None) or own.get("name") or ""
    known = {key: value for key, value in settings.items() if value is not None}
    return events.LayerMade(str(name), type(layer).__name__, line, known, type(layer).__module__)


def _describe_optimizer(made: tuple[Any, str, dict[str, Any]], line: str) -> events.Event:
    optimizer, base, given = made
    family = "today's"
    if module_of(type(optimizer)).startswith(KEPT):
        family = "kept"
    elif base == "keras.optimizers":
        family = "standalone"
    elif base.startswith("tensorflow") or base.endswith("optimizer_v2"):
        family = "session" if ".training." in base else "legacy"
    given.update({name: vars(optimizer)[name] for name in _OF_OPTIMIZERS if name in vars(optimizer)})
    if "lr" in given and family != "today's":
        given["learning_rate"] = given.pop("lr")
    if family == "session" and "decay" in given:
        given["rho"] = given.pop("decay")
    settings: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, numbers.Real):
            settings[_USUAL_NAMES.get(name, name)] = _plain(value)
    kind = type(optimizer).__name__.replace("Optimizer", "").lower()
    kind = "sgd" if kind in ("gradientdescent", "momentum") else kind
    return events.OptimizerMade(kind, family, line, settings)
