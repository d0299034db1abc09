"""Comments in which `migrate` leaves what a file's code no longer shows.

This is format 1. Users' files keep it, so a later format adds spellings and changes none.
"""

import dataclasses
import re
from dataclasses import dataclass

from ...old_apis.idioms import STEPS, Step
from .script import Age

KERAS3_MARK = "# Keras 3"
_ORIGINS = {
    "TensorFlow 1": Age("tf1", graph_mode=True),
    "Keras 2.2": Age("tf1", graph_mode=True, standalone=True),
    "eager TensorFlow 1": Age("tf1"),
    "Keras 2.3 on TensorFlow 1": Age("tf1", graph_mode=True, keras_2_3=True, standalone=True),
    "Keras 2.3 on TensorFlow 2": Age("tf1", keras_2_3=True, standalone=True),
    "TensorFlow 2": Age("keras2"),
    "graph-mode TensorFlow 2": Age("keras2", graph_mode=True),
}
_MARK = re.compile(rf" *# migrated from ({'|'.join(_ORIGINS)}) to ({'|'.join(STEPS)})\b")


@dataclass(frozen=True)
class Mark:
    """Tells the files that have not been migrated yet what the project was written for."""

    origin: Age
    step: Step

    @property
    def comment(self) -> str:
        origin = dataclasses.replace(self.origin, is_doubtful=False)
        title = next(title for title, age in _ORIGINS.items() if age == origin)
        return f"# migrated from {title} to {self.step}"


def mark_in(text: str) -> Mark | None:
    found = _MARK.search(text)
    return found and Mark(_ORIGINS[found[1]], next(step for step in STEPS if step == found[2]))


def with_mark_changed(text: str, mark: Mark) -> str:
    return _MARK.sub(lambda found: found[0][: found[0].index("#")] + mark.comment, text, count=1)
