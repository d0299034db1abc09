"""What `ab` tells a side's process, and what it hears back."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Mode = Literal["graph", "eager", "plain"]
Topic = Literal[
    "pinned",
    "not pinned",
    "cut",
    "setting",
    "trained",
    "shapes",
    "averaged anew",
    "unknown sizes",
    "other initializer",
]
# The folder of a side that takes what its script itself logs.
OWN_LOGS = "logs"


@dataclass(frozen=True)
class Plan:
    name: Literal["A", "B"]
    script: str
    mode: Mode
    args: list[str]
    include: list[str]
    epochs: int | None
    steps: int | None
    logs: str
    scratch: str

    @property
    def label(self) -> str:
        return f"{self.script} ({'plain Python' if self.mode == 'plain' else f'run --mode {self.mode}'})"

    def scratch_file(self, suffix: str) -> Path:
        return Path(self.scratch, self.name + suffix)

    def save(self) -> Path:
        path = self.scratch_file(".json")
        path.write_text(json.dumps(dataclasses.asdict(self)))
        return path

    @classmethod
    def load(cls, path: str) -> "Plan":
        return cls(**json.loads(Path(path).read_text()))


class Journal:
    """A side's findings. Each is on disk at once, since a script may end in any way."""

    def __init__(self, plan: Plan) -> None:
        self._path = plan.scratch_file(".journal")
        self._written: set[str] = set()

    def add(self, topic: Topic, content: Any) -> None:
        line = json.dumps([topic, content]) + "\n"
        if line not in self._written:
            self._written.add(line)
            with self._path.open("a") as file:
                file.write(line)

    def read(self, topic: Topic) -> list[Any]:
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        return [content for found, content in map(json.loads, lines) if found == topic]
