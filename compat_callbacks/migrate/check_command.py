"""`compat-callbacks check`."""

import json
from collections.abc import Sequence

from ..old_apis.idioms import STEPS
from . import reporting
from .checking import check_files
from .project.dating import set_ages
from .project.files import Failure, load
from .project.programs import with_neighbours
from .project.workers import Workers
from .reporting import Located, count


def main(argv: Sequence[str]) -> int:
    parser = reporting.parser_for(
        "check",
        description="List the old idioms in scripts and notebooks, without running them.",
        epilog="Exit code: 0 if nothing is found, 1 for findings, 2 for bad input.",
    )
    parser.add_argument(
        "--to", choices=STEPS, default=STEPS[-1], help="leave out what matters only after this step"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args(argv)

    with Workers() as workers:
        files, failures = load(options.paths, workers)
        set_ages(with_neighbours(files), options.assume_old)
        files = [file for file in files if file.is_given]
        for file, findings in zip(files, check_files(files, options.to, workers), strict=True):
            file.findings = findings
    found = reporting.locate(files)
    reporting.print_failures(failures)
    if options.json:
        result = {"findings": [*map(_finding_json, found)], "errors": [*map(_failure_json, failures)]}
        reporting.show([json.dumps(result, indent=2)])
    else:
        reporting.show(
            [
                *(reporting.describe(located, marks_manual=True) for located in found),
                _summary(found, len(files)),
            ]
        )
    return reporting.exit_code(found, failures)


def _summary(found: Sequence[Located], file_count: int) -> str:
    if not found:
        return f"No findings in {count(file_count, 'file')}."
    silent = sum(located.finding.idiom.silent for located in found)
    manual = sum(located.finding.changes is None for located in found)
    return (
        f"{count(len(found), 'finding')} in {count(file_count, 'file')}, {silent} of them silent. "
        f"`migrate` rewrites {len(found) - manual} and leaves {manual} to do by hand."
    )


def _finding_json(located: Located) -> dict[str, object]:
    finding = located.finding
    return {
        "file": str(located.path),
        "cell": located.place.cell,
        "line": located.place.line,
        "idiom": finding.idiom.name,
        "silent": finding.idiom.silent,
        "step": finding.step,
        "automatic": finding.changes is not None,
        "message": finding.message,
        "page": finding.idiom.page,
    }


def _failure_json(failure: Failure) -> dict[str, object]:
    place = failure.error.place
    return {
        "file": str(failure.path),
        "cell": place and place.cell,
        "line": place and place.line,
        "message": str(failure.error),
    }
