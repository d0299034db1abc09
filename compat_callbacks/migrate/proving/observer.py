"""Notes each call of a model's method that the old script makes. This runs inside that script."""

import collections
import functools
import inspect
import json
import os
import threading
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from ...internals.frames import is_users, stack
from ...internals.patching import when_imported, wrap
from ...internals.shapes import Model
from ...trials.guarding import real_path
from . import facts
from .trial import OBSERVATIONS

_MODULES = (
    "keras.engine.training",
    "tf_keras.src.engine.training",
    "tf_keras.src.engine.training_v1",
    "compat_callbacks.legacy.keras_imitation.models",
)
_METHODS = (
    *("compile", "fit", "evaluate", "predict", "fit_generator", "evaluate_generator", "predict_generator"),
    *("train_on_batch", "test_on_batch", "save", "save_weights", "predict_proba"),
)
_MOST_CALLS = 5  # that are counted at one place

Place = tuple[str, int, str]


def install(folder: str) -> None:
    observer = _Observer(os.path.join(folder, OBSERVATIONS))
    when_imported(" ".join(_MODULES), observer.watch)


class _Observer:
    def __init__(self, path: str) -> None:
        self._path = path
        self._counts = collections.Counter[Place]()
        self._written: set[str] = set()
        self._compiled_at: dict[int, Place] = {}
        self._open: set[tuple[int, int, int]] = set()

    def watch(self, module: ModuleType) -> None:
        owner = vars(module).get("Model")
        for method in (name for name in _METHODS if owner and name in vars(owner)):
            wrap(owner, method, functools.partial(self._call, method))

    def _call(
        self, method: str, original: Callable[..., Any], model: Model, *args: Any, **kwargs: Any
    ) -> Any:
        # Keras 1's spellings do not fit the signature, and are of no interest.
        names = list(inspect.signature(original).parameters)[1:]
        arguments = {**dict(zip(names, args, strict=False)), **kwargs}
        if place := self._compiled_at.get(id(model)):
            self._note(place, facts.of_targets(arguments))
        caller = _user_who_calls(method)
        call = (threading.get_ident(), id(caller), caller.f_lasti if caller else 0)
        if caller is None or call in self._open:
            return original(model, *args, **kwargs)
        place = real_path(caller.f_code.co_filename), caller.f_lineno, method
        self._counts[place] += 1
        self._note(place, {"call_number": min(self._counts[place], _MOST_CALLS), **facts.of_data(arguments)})
        self._open.add(call)
        try:
            result = original(model, *args, **kwargs)
        finally:
            self._open.discard(call)
        if method == "compile":
            self._compiled_at[id(model)] = place
            self._note(place, facts.of_compile(model, arguments))
        return result

    def _note(self, place: Place, found: facts.Facts) -> None:
        """At once, since the run is cut short."""
        if found and (line := json.dumps([*place, found])) not in self._written:
            self._written.add(line)
            with open(self._path, "a", encoding="utf-8") as file:
                file.write(line + "\n")


def _user_who_calls(method: str) -> FrameType | None:
    """The user's frame, if it names this method. Otherwise Keras is calling itself."""
    frame = next((frame for frame in stack() if is_users(frame.f_globals)), None)
    return frame if frame and method in frame.f_code.co_names else None
