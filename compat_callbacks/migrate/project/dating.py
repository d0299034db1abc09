"""Dates each file by its own signs, by those of the files that run with it, and by the project's pins."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

from ...old_apis.packages import KERAS_VERSIONS
from ...old_apis.pins import pinned
from ..source.age import CHOICES, Sign, age_of, signs_of
from ..source.script import Age
from .files import File
from .programs import Program, programs_of

# Of the programs that share a file, the first of these decides.
_PRECEDENCE = ("keras2", "tf1", "modern", "unknown")


def set_ages(files: Sequence[File], assume_old: bool) -> None:
    pins_in = functools.cache(_pinned_signs)
    ages: dict[File, list[tuple[Age, bool]]] = {file: [] for file in files}
    words: dict[File, list[frozenset[str]]] = {file: [] for file in files}
    in_projects: set[File] = set()
    for program in programs_of(files):
        pins = pins_in(program.entry.path.absolute().parent)
        signs, is_on_tensorflow_2 = _program_signs(program, pins)
        together = pins.union(*signs.values())
        of_unmoved = pins.union(*(found for found in signs.values() if not found & CHOICES))
        vocabulary = frozenset[str]().union(*(file.survey.words for file in program.files))
        if sum(file.survey.uses_frameworks for file in program.files) > 1:
            in_projects.update(program.files)
        for file in program.files:
            age = _marked_age(file) or age_of(signs[file] | pins, together, of_unmoved, assume_old)
            if is_on_tensorflow_2 and Sign.TF1 in file.survey.signs and age.era == "modern":
                age = Age("keras2")
            ages[file].append((age, is_on_tensorflow_2 and age.era == "modern"))
            words[file].append(vocabulary)
    for file in files:
        file.context = dataclasses.replace(
            file.context,
            age=_chosen(ages[file]),
            words=words[file][0].union(*words[file][1:]),
            is_in_project=file in in_projects,
        )


def _chosen(ages: list[tuple[Age, bool]]) -> Age:
    """A file that programs of several ages share stays as the newer ones need it, and is in doubt."""
    chosen, _ = min(ages, key=lambda found: (not found[1], _PRECEDENCE.index(found[0].era)))
    is_disputed = not chosen.is_tf1 and any(age.is_tf1 for age, _ in ages)
    return dataclasses.replace(chosen, is_doubtful=chosen.is_doubtful or is_disputed)


def _marked_age(file: File) -> Age | None:
    if not (mark := file.survey.mark):
        return None
    if mark.step == "keras3" or Sign.KERAS_3 in file.survey.signs:
        return Age("modern")
    has_not_left = mark.origin.graph_mode and mark.step == "compat"
    return Age("keras2", graph_mode=has_not_left or Sign.GRAPH_MODE in file.survey.signs)


def _program_signs(program: Program, pins: frozenset[Sign]) -> tuple[dict[File, frozenset[Sign]], bool]:
    """A migrated file stands for what it was. Dead TensorFlow 1 code in a newer program is ignored."""
    signs = {
        file: signs_of(file.survey.mark.origin) if file.survey.mark else file.survey.signs
        for file in program.files
    }
    is_on_tensorflow_2 = (
        any(Sign.TF2 in found and Sign.TF1 not in found for found in (*signs.values(), pins))
        and Sign.TF1 not in signs[program.entry]
        and not any(found & {Sign.EAGER_MODE, Sign.PINNED_OLD} for found in (*signs.values(), pins))
    )
    if is_on_tensorflow_2:
        signs = {file: found - {Sign.TF1} for file, found in signs.items()}
    return signs, is_on_tensorflow_2


def _pinned_signs(folder: Path) -> frozenset[Sign]:
    signs = set()
    if tensorflow := pinned(folder, "tensorflow"):
        allowed = [
            (major, minor)
            for major in (0, 1, 2)
            for minor in range(40)
            if any(tensorflow.specifier.filter([f"{major}.{minor}.{patch}" for patch in range(6)]))
        ]
        # A pin of today's TensorFlow says little: it is the first thing that the owner of old code changes.
        if allowed and max(allowed) < (2, 0):
            signs.add(Sign.PINNED_OLD)
        elif allowed and (2, 0) <= min(allowed) < (2, 16):
            signs |= {Sign.TF2, Sign.KERAS_2} if max(allowed) < (2, 16) else {Sign.TF2}
    if (keras := pinned(folder, "keras")) and not any(keras.specifier.filter(["2.4.3", "2.15.0", "3.0.0"])):
        version = keras.best_of(KERAS_VERSIONS, KERAS_VERSIONS[-1]) or str(keras.version)
        if version.startswith("2.3."):
            signs.add(Sign.PINNED_KERAS_2_3)
        elif keras.version.release < (2, 3):
            signs |= {Sign.PINNED_OLD, Sign.PINNED_KERAS_2_2}
    return frozenset(signs)
