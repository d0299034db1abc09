"""What `ab` tells a side's process, and what it hears back."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Any


@dataclasses.dataclass(frozen=True)
class Plan:
    name: str  # "A" or "B"
    script: str
    mode: str  # "original", "plain", "run", or `run`'s "graph" or "eager"
    args: list[str]
    folder: str  # the working folder
    scratch: str  # the side's own
    trace: str | None  # where A writes its weights for B
    include: list[str] = dataclasses.field(default_factory=list)
    # The release that a side under `run` gets.
    tensorflow: str | None = None
    keras: str | None = None
    python: str | None = None
    is_watched: bool = True  # if not, see `unwatched.py`
    migrator: str = ""  # for `run --mode eager`
    epochs: int | None = None
    steps: int | None = None
    patience: float | None = None  # the seconds of training after which the side gives up
    # An error after some training is an ending like another, and all that came before it is kept.
    outlives_errors: bool = False
    in_place: bool = False
    # Where the side says why it stopped, unless it may write anywhere.
    refusal_file: str | None = None
    # B starts only when A has ended, so the whole trace is kept.
    takes_turns: bool = False
    overwrites_loaded: bool = False
    layer_names: dict[str, str] = dataclasses.field(default_factory=dict)
    # For a second try: the `Source` of each of B's weights, and the file with its first value.
    partners: dict[str, Any] = dataclasses.field(default_factory=dict)
    first_values: dict[str, str] = dataclasses.field(default_factory=dict)
    # Also for a second try: the script's own shuffles of this many rows get the orders that `fit` gets,
    loop_rows: int | None = None
    # and each starts from the order that the last has left.
    loop_keeps_order: bool = False
    # B's draws that get the numbers of another of A's, by "STEP SIZE KIND ORDINAL".
    moved_draws: dict[str, int] = dataclasses.field(default_factory=dict)
    # To learn whether the order of a step's draws matters, they are all the same. That proves no agreement.
    draws_alike: bool = False
    # For a second try: weights are paired as soon as one is assigned from another, as a target network's are.
    meets_assigned: bool = False
    # For a second try: the texts of lines that read the clock, and have no counterpart on the other side.
    lone_readings: list[str] = dataclasses.field(default_factory=list)
    # False with `--allow shuffling`.
    shuffles: bool = True
    # For `migrate`: tell of each call of a model's method, and of each file that is run.
    observes: bool = False
    lists_files: bool = False
    watches_graph: bool = False  # see `watching/graph_building.py`

    def file(self, name: str) -> Path:
        return Path(self.scratch, name)

    @property
    def journal_file(self) -> Path:
        return self.file("journal")

    def save(self) -> Path:
        self.file("plan").write_text(json.dumps(dataclasses.asdict(self)))
        return self.file("plan")

    @classmethod
    def load(cls, path: str) -> Plan:
        return cls(**json.loads(Path(path).read_text()))
