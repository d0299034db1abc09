"""The `eager` step for `run --mode eager`, which runs the new texts and writes none."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..dating.options import Asked
from ..dating.release import Release
from ..dating.signs import Clue, Sign
from ..errors import BadInputError
from ..old_apis.keras_names import STANDALONE, keras_name
from ..sources.imports import shown
from ..sources.text import line_before
from . import reporting
from .migration import migrate
from .project.files import Failure, File, read
from .project.programs import programs_of, with_neighbours
from .project.workers import Workers


def eager_contents(path: str, only_for_keras: bool, release: Release) -> dict[str, bytes]:
    """The migrated content of this file and of those that it imports, by real path.

    With `only_for_keras`, there is none unless one of them imports standalone Keras.

    Raises:
        BadInputError: With a line for each thing that is left to do by hand.
    """
    entry = read(shown(Path(path)))
    if isinstance(entry, Failure):
        if only_for_keras:  # Python says what is wrong with it
            return {}
        raise BadInputError(_describe(entry))
    (program,) = programs_of(with_neighbours([entry]), entry)
    files = program.files
    imported = (keras_name(dotted) for file in files for dotted in file.survey.imports)
    if only_for_keras and not any(name and name.package == STANDALONE for name in imported):
        return {}
    for file in files:
        # One that is loaded by its name may show nothing of the script that it serves.
        signs = dataclasses.replace(
            file.survey.signs, clues=(*file.survey.signs.clues, Clue(Sign.STANDALONE))
        )
        # Python 2's divisions then decide as they run, and are not left to do by hand.
        file.context = dataclasses.replace(file.context, was_observed=True)
        file.is_given, file.survey = True, dataclasses.replace(file.survey, signs=signs)
    with Workers() as workers:
        asked = Asked(release.tensorflow, release.keras, python=str(release.python))
        failures = migrate(files, "eager", asked, workers)
    failures += [Failure(file.path, error) for file in files for error in file.document.unreadable]
    if left := [*map(_describe, failures), *_findings(files)]:
        raise BadInputError(*left)
    return {str(file.real): file.new_content for file in files}


def _describe(failure: Failure) -> str:
    return reporting.printable(f"{reporting.where(failure.path, failure.error.place)}: {failure.error}")


def _findings(files: Sequence[File]) -> Iterator[str]:
    """At their lines in the user's files, since nobody sees the new texts."""
    for file in files:
        for finding in sorted(file.findings, key=lambda finding: finding.line):
            old = file.document.text
            place = file.document.place(old, line_before(old, file.text, finding.line) or 1)
            located = reporting.Located(shown(file.real), place, finding)
            yield reporting.describe(located, marks_manual=False)
