"""A side's journal, read back."""

import json
from collections import defaultdict
from typing import Any

import numpy as np

from ..recording.lockstep.pairing import Described
from ..recording.lockstep.partners import UPDATE
from ..recording.plan import Plan

Entry = dict[str, Any]
_FEWEST_STEPS_TO_TIME = 5


class Record:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.name = plan, plan.name
        self._entries: dict[str, list[Any]] = defaultdict(list)
        with plan.file("journal").open("rb") as journal:
            for line in (line for line in journal if line.endswith(b"\n")):  # a killed side may leave a part
                topic, content = json.loads(line)
                self._entries[topic].append(content)
        self.steps: list[Entry] = self["step"]
        # A weight that is set after its first use is told of twice.
        self.weights: list[Described] = list({weight["number"]: weight for weight in self["weight"]}.values())
        self._entries["pair"] = list({pair["b"]: pair for pair in self["pair"]}.values())
        self.trained = {number for numbers in self["trained"] for number in numbers}

    def __getitem__(self, topic: str) -> list[Any]:
        return self._entries[topic]

    @property
    def updates(self) -> np.ndarray:
        file = self.plan.file("updates")
        return np.fromfile(file, UPDATE) if file.exists() else np.empty(0, UPDATE)

    @property
    def partners(self) -> dict[int, int]:
        """In B's record: A's number for each of its weights."""
        return {pair["b"]: pair["a"] for pair in self["pair"]}

    @staticmethod
    def model_name(model: int) -> str:
        return f"model_{model + 1}" if model else "model"

    def model_before(self, step: int) -> int:
        return self.steps[step - 1]["model"] if 0 < step <= len(self.steps) else 0

    def epochs_of(self, model: int) -> list[Entry]:
        return [epoch for epoch in self["epoch"] if self.model_before(epoch["step"]) == model]

    @property
    def seconds_per_step(self) -> float | None:
        """The lower quartile, since first steps build the graph and the sides compete for the machine."""
        seconds = [step["seconds"] for step in self.steps]
        return float(np.quantile(seconds, 0.25)) if len(seconds) >= _FEWEST_STEPS_TO_TIME else None
