"""Tells of each call of a model's method that the script makes, for `migrate`'s rules."""

from __future__ import annotations

import collections
import functools
import inspect
import os
import threading
from types import FrameType
from typing import Any, Tuple

from .. import events
from ..chance.streams import is_scripts
from ..hooks import Function, callers, wrap
from ..journal import Journal
from . import call_facts as facts
from .kerases import Keras, on_model_classes

_METHODS = (
    *("compile", "fit", "evaluate", "predict", "fit_generator", "evaluate_generator", "predict_generator"),
    *("train_on_batch", "test_on_batch", "save", "save_weights", "predict_proba"),
)
_MOST_CALLS = 5  # that are counted at one place

Place = Tuple[str, int, str]


class ModelCalls:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._counts: collections.Counter[Place] = collections.Counter()
        self._compiled_at: dict[int, Place] = {}
        self._open: set[tuple[int, int, int]] = set()

    def install(self) -> None:
        on_model_classes(self._watch)

    def _watch(self, keras: Keras, model_class: type) -> None:
        for method in (name for name in _METHODS if name in vars(model_class)):
            wrap(model_class, method, functools.partial(self._call, method))

    def _call(self, method: str, original: Function, model: Any, *args: Any, **kwargs: Any) -> Any:
        # Keras 1's spellings do not fit the signature, and are of no interest.
        names = list(inspect.signature(original).parameters)[1:]
        arguments = {**dict(zip(names, args)), **kwargs}
        if id(model) in self._compiled_at:
            self._note(self._compiled_at[id(model)], facts.of_targets(arguments))
        caller = _user_who_calls(method)
        call = (threading.get_ident(), id(caller), caller.f_lasti if caller else 0)
        if caller is None or call in self._open:
            return original(model, *args, **kwargs)
        place = os.path.abspath(caller.f_code.co_filename), caller.f_lineno, method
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
        if found:
            self._journal.add_once(events.ModelCalled(*place, found))


def _user_who_calls(method: str) -> FrameType | None:
    """The user's frame, if it names this method. Otherwise Keras is calling itself."""
    frame = next(filter(is_scripts, callers()), None)
    return frame if frame and method in frame.f_code.co_names else None
