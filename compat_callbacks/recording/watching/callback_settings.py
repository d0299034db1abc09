"""Describes Keras's callbacks that stop a `fit`, set its rate or choose what it saves.

The updates show what they did. Their settings show what they would do after --steps or --epochs.
"""

from __future__ import annotations

import contextlib
import numbers
import sys
from typing import Any, Iterator, Sequence

from .. import events
from ..chance.streams import FRAMEWORKS
from ..copies import module_of
from ..hooks import Function
from ..journal import Journal

SCHEDULER, CHECKPOINT = "LearningRateScheduler", "ModelCheckpoint"
_SETTINGS = {
    "EarlyStopping": "monitor patience min_delta baseline restore_best_weights",
    "ReduceLROnPlateau": "monitor patience min_delta factor cooldown min_lr",
    CHECKPOINT: "monitor save_best_only",
    SCHEDULER: "",
}
_MOST_EPOCHS = 1000


class _Schedule:
    """Stands in for a scheduler's function, and can go on from its last call."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._last: tuple[int, bool, Any] | None = None

    def __call__(self, epoch: int, *rate: float) -> Any:
        result = self.function(epoch, *rate)
        self._last = epoch, bool(rate), result
        return result

    def later_rates(self, end: int) -> Iterator[tuple[int, float]]:
        if self._last:
            last, takes_rate, rate = self._last
            for epoch in range(last + 1, min(end, last + _MOST_EPOCHS)):
                rate = self.function(epoch, float(rate)) if takes_rate else self.function(epoch)
                yield epoch, float(rate)


class CallbackSettings:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._schedules: list[tuple[int, _Schedule, int]] = []

    @contextlib.contextmanager
    def watching(self, callbacks: Sequence[Any], fit: int, last_epoch: int) -> Iterator[None]:
        """Describes them afterwards, since Keras 3 settles their direction in the first epoch."""
        with contextlib.ExitStack() as stack:
            for callback in callbacks:
                if _kind_of(callback) == SCHEDULER and hasattr(callback, "schedule"):
                    stack.callback(setattr, callback, "schedule", callback.schedule)
                    callback.schedule = _Schedule(callback.schedule)
                    self._schedules.append((fit, callback.schedule, last_epoch))
            yield
        for callback in callbacks:
            kind = _kind_of(callback)
            if kind:
                self._journal.add(events.CallbackGiven(fit, kind, _settings(callback, kind)))
            elif _is_scripts_own(callback):
                self._journal.add_once(events.OwnCallbackGiven(fit))

    def end(self) -> None:
        """A schedule may have side effects, so it is asked only when all else has been compared."""
        for fit, schedule, end in self._schedules:
            try:
                self._journal.add(events.LaterRates(fit, list(schedule.later_rates(end))))
            except Exception as error:  # it is the script's own code, and may need a session that has closed
                self._journal.add_once(events.LaterRatesUnknown(repr(error)))


def _kind_of(callback: Any) -> str | None:
    return next((kind.__name__ for kind in type(callback).__mro__ if kind.__name__ in _SETTINGS), None)


def _is_scripts_own(callback: Any) -> bool:
    kind = type(callback)
    return kind.__name__ == "LambdaCallback" or module_of(kind).partition(".")[0] not in FRAMEWORKS


def _settings(callback: Any, kind: str) -> dict[str, Any]:
    found = {
        name: _plain(getattr(callback, name)) for name in _SETTINGS[kind].split() if hasattr(callback, name)
    }
    if "min_delta" in found:  # it has the sign of the direction
        found["min_delta"] = abs(found["min_delta"])
    if getattr(callback, "monitor_op", None):
        is_rising = callback.monitor_op(1e9, 0.0)
        if not sys.modules["tensorflow"].is_tensor(is_rising) or hasattr(is_rising, "numpy"):
            found["mode"] = "max" if is_rising else "min"
    return {"save_best_only": False} if found.get("save_best_only") is False else found


def _plain(setting: Any) -> Any:
    if isinstance(setting, bool) or setting is None:
        return setting
    return float(setting) if isinstance(setting, numbers.Real) else str(setting)
