"""A side's journal, read back."""

from typing import Any, TypeVar

import numpy as np

from ...recording import events
from ...recording.journal import JournalReader
from ...recording.lockstep.partners import UPDATE
from ...recording.plan import Plan

Kind = TypeVar("Kind", bound=events.Event)
_FEWEST_STEPS_TO_TIME = 5


class Record:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.name = plan, plan.name
        self._events: dict[type, list[Any]] = {kind: [] for kind in events.KINDS.values()}
        for event in JournalReader(plan.journal_file).new_events():
            self._events[type(event)].append(event)
        self.steps, self.fits, self.epochs = (
            self[events.StepTaken],
            self[events.FitBegan],
            self[events.EpochEnded],
        )
        self.weights = list({weight.number: weight for weight in self[events.WeightMet]}.values())
        self.pairs = list({pair.b: pair for pair in self[events.Paired]}.values())
        self.trained = {number for model in self[events.ModelTrained] for number in model.numbers}
        self.gave_up, self.cuts = self[events.GaveUp], self[events.Cut]

    def __getitem__(self, kind: type[Kind]) -> list[Kind]:
        return self._events[kind]

    @property
    def updates(self) -> np.ndarray:
        file = self.plan.file("updates")
        return np.fromfile(file, UPDATE) if file.exists() else np.empty(0, UPDATE)

    @property
    def partners(self) -> dict[int, int]:
        """In B's record: A's number for each of its weights."""
        return {pair.b: pair.a for pair in self.pairs}

    def lined_up(self, side: str) -> set[int]:
        """In B's record: the numbers of that side's weights that have a partner."""
        paired = (n for pair in self.pairs for n in ([pair.b] if side == "B" else [pair.a, *pair.more]))
        return {*paired, *(each.number for each in self[events.CarriedOn] if each.side == side)}

    def name_of_partner(self, number: int, a: "Record") -> str:
        """In B's record. An old cell's kernel is the partner of two."""
        pair = next(pair for pair in self.pairs if pair.b == number)
        is_second = pair.gates and self.weights[number].role == "recurrent_kernel"
        return a.weights[pair.a].name + " (its recurrent rows)" * bool(is_second)

    @staticmethod
    def model_name(model: int) -> str:
        return f"model_{model + 1}" if model else "model"

    def model_before(self, step: int) -> int:
        return self.steps[step - 1].model if 0 < step <= len(self.steps) else 0

    def epochs_of(self, model: int) -> list[events.EpochEnded]:
        return [epoch for epoch in self.epochs if self.model_before(epoch.step) == model]

    @property
    def seconds_per_step(self) -> float | None:
        """The lower quartile, since first steps build the graph and the sides compete for the machine."""
        seconds = [step.seconds for step in self.steps]
        return float(np.quantile(seconds, 0.25)) if len(seconds) >= _FEWEST_STEPS_TO_TIME else None
