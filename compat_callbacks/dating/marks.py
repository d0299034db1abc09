"""Comments in which `migrate` leaves what a file's code no longer shows.

Users' files keep them, so a later format adds spellings and changes none. Format 1 has only the titles.
Format 2 adds the versions in brackets, where the title alone would be read as others.
"""

import dataclasses
import re
from dataclasses import dataclass

from ..old_apis.behaviours import HARD_GATES, TENSORFLOW_1, numbers
from ..old_apis.idioms import STEPS, Step
from .release import Release

KERAS3_MARK = "# Keras 3"
# What each title stands for, unless the brackets or a pin say more.
_TITLES = {
    "TensorFlow 1": Release(),
    "Keras 2.2": Release(api="keras"),
    "eager TensorFlow 1": Release(mode="eager"),
    "Keras 2.3 on TensorFlow 1": Release(keras="2.3.1", api="keras"),
    "Keras 2.3 on TensorFlow 2": Release("2.1.4", "2.3.1", "eager", "keras"),
    "TensorFlow 2": Release("2.4.4", None, "eager"),
    "graph-mode TensorFlow 2": Release("2.4.4", None, "graph"),
}
_VERSION = r"\d+\.\d+\.\d+"
_MARK = re.compile(
    rf"# migrated from ({'|'.join(_TITLES)}) to ({'|'.join(STEPS)})\b"
    rf"(?: \(TensorFlow ({_VERSION})(?:, Keras ({_VERSION}))?\))?"
)


@dataclass(frozen=True)
class Mark:
    """Tells the files that have not been migrated yet what the project was written for."""

    title: str
    step: Step
    tensorflow: str | None = None
    keras: str | None = None

    @classmethod
    def of(cls, origin: Release, step: Step) -> "Mark":
        def likeness(title: str) -> tuple[bool, ...]:
            usual = _TITLES[title]
            return (
                cls(title, step).allows(origin),
                usual.mode == origin.mode,
                usual.is_standalone == origin.is_standalone,
            )

        plain = cls(max(_TITLES, key=likeness), step)
        keras = origin.keras if origin.is_standalone else None
        usual = plain.origin.tensorflow, plain.origin.keras if plain.origin.is_standalone else None
        return (
            plain if usual == (origin.tensorflow, keras) else cls(plain.title, step, origin.tensorflow, keras)
        )

    @property
    def origin(self) -> Release:
        return dataclasses.replace(_TITLES[self.title], api="keras") if self.keras else _TITLES[self.title]

    def allows(self, release: Release) -> bool:
        if self.tensorflow:
            is_same_keras = self.keras in (None, release.keras)
            return is_same_keras and numbers(release.tensorflow)[:2] == numbers(self.tensorflow)[:2]
        usual = self.origin
        if usual.keras and usual.api:
            is_same_keras = bool(release.keras) and release.had(HARD_GATES, True) == usual.had(HARD_GATES)
        else:
            is_same_keras = bool(usual.keras or not release.keras)
        return is_same_keras and release.had(TENSORFLOW_1) == usual.had(TENSORFLOW_1)

    @property
    def comment(self) -> str:
        keras = f", Keras {self.keras}" if self.keras else ""
        versions = f" (TensorFlow {self.tensorflow}{keras})" if self.tensorflow else ""
        return f"# migrated from {self.title} to {self.step}{versions}"


def mark_in(text: str) -> Mark | None:
    found = _MARK.search(text)
    return found and Mark(found[1], next(step for step in STEPS if step == found[2]), found[3], found[4])


def with_mark_changed(text: str, mark: Mark) -> str:
    return _MARK.sub(mark.comment, text, count=1)


def without_mark(text: str) -> str:
    return re.sub(rf"[ \t]*{_MARK.pattern}", "", text)
