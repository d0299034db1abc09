"""Where each file stands: at the release that its program was written for, or at a later step."""

import dataclasses
from collections.abc import Sequence

from ...dating.options import Asked
from ...dating.programs import Project, date_files
from ...dating.release import KERAS_3, TF_KERAS, Release
from ...dating.signs import CHOICES, Sign
from ...old_apis.behaviours import KERAS_2, numbers
from ...sources.imports import shown
from ...sources.text import BadFileError
from ..source.facts import ProgramFacts
from .files import Failure, File
from .programs import programs_of

_IN_GRAPH_MODE = dataclasses.replace(TF_KERAS, mode="graph")


def set_contexts(files: Sequence[File], asked: Asked) -> list[Failure]:
    """The failures are the given files whose evidence conflicts."""
    places: dict[File, list[tuple[Release, Release | None, Release]]] = {file: [] for file in files}
    facts, in_projects = dict.fromkeys(files, ProgramFacts()), set[File]()
    project = Project()
    for program in programs_of(files):
        wish = dataclasses.replace(asked, assume_old=asked.assume_old or program.entry.ran_as_old)
        origin = date_files({shown(file.real): file.survey.signs for file in program.files}, wish, project)
        unmarked = [file.survey.signs.kinds for file in program.files if not file.survey.signs.mark]
        together = ProgramFacts.of(file.survey.facts for file in program.files)
        if sum(file.survey.uses_frameworks for file in program.files) > 1:
            in_projects.update(program.files)
        for file in program.files:
            places[file].append((*_place(file, origin, frozenset().union(*unmarked), wish), origin))
            facts[file] = ProgramFacts.of([facts[file], together])
    for file in files:
        release, doubt, file.origin = min(places[file], key=_precedence)
        others = [
            other for other, _, _ in places[file] if other.is_version_1 and not other.trains_like(release)
        ]
        file.context = dataclasses.replace(
            file.context,
            release=release,
            doubt=next(iter(others), doubt),
            program=facts[file],
            is_in_project=file in in_projects,
        )
    unsure = (file for file in files if file.is_given and file.context.release.question)
    return [Failure(file.path, BadFileError(file.context.release.question)) for file in unsure]


def _place(
    file: File, origin: Release, together: frozenset[Sign], asked: Asked
) -> tuple[Release, Release | None]:
    """The release that the file's text is for, and an older one that nothing rules out."""
    own, mark = file.survey.signs.kinds, file.survey.signs.mark
    if mark and mark.step != "keras3" and Sign.KERAS_3 not in own:
        has_not_left = mark.origin.mode == "graph" and mark.step == "compat"
        return _IN_GRAPH_MODE if has_not_left or Sign.GRAPH_MODE in own else TF_KERAS, None
    # A file that shows nothing itself follows the neighbours that were migrated by hand.
    is_told = asked.assume_old or asked.tensorflow or asked.keras
    deciding = own if own & {Sign.TF1, Sign.KERAS_2, *CHOICES} or is_told else together
    if mark or Sign.KERAS_3 in deciding:
        return KERAS_3, None
    today = _IN_GRAPH_MODE if Sign.GRAPH_MODE in together else TF_KERAS
    if Sign.TF_KERAS in deciding:
        return today, None if own & {Sign.TF_KERAS, Sign.TF2} else origin
    if origin.is_shown or Sign.TF1 in own:
        return origin, None
    if Sign.GRAPH_MODE in together:
        return today, origin
    looks_recent = together & {Sign.RECENT_HABIT, Sign.TF2} or not origin.is_version_1
    return KERAS_3, None if looks_recent else origin


def _precedence(place: tuple[Release, Release | None, Release]) -> tuple[object, ...]:
    """A file that programs of several ages share stays as the newest needs it, if that is known to be new."""
    release, doubt, origin = place
    is_open = not release.had(KERAS_2) and origin.is_version_1
    newness = [-number for number in (*numbers(release.tensorflow)[:2], *numbers(release.keras or "0"))]
    return is_open, is_open and doubt is not None, not release.question, newness
