"""`compat-callbacks check`."""

import argparse
import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import BadInputError
from ..old_apis.idioms import ALL_STEPS, STEPS
from ..sources.imports import shown
from ..trials import guarding
from ..trials.scratch import NETWORK
from . import python2, reporting
from .checking import check_files
from .history.ledger import Ledger
from .history.stores import repair_around
from .project.files import Failure, File, load
from .project.programs import with_neighbours
from .project.standing import set_contexts
from .project.workers import Workers
from .proving.trial import Trial, has_moved, is_modern, is_plain_python, observe
from .reporting import Located, count


def main(argv: Sequence[str]) -> int:
    parser = reporting.parser_for(
        "check",
        description="List the old idioms in scripts and notebooks.",
        epilog="Exit code: 0 if nothing is found, 1 for findings or unproved files, 2 for bad input.",
    )
    parser.add_argument(
        "--to", choices=STEPS, default=STEPS[-1], help="leave out what matters only after this step"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--observe",
        type=Trial.parse,
        metavar='"SCRIPT ARGS"',
        help="run the old script briefly in a scratch view, and check with what that shows",
    )
    parser.add_argument(
        "--allow", action="append", default=[], choices=[NETWORK], help="let the observed script use servers"
    )
    guarding.add_option(parser)
    options = reporting.parse(parser, argv)
    try:
        return _check(options)
    except (BadInputError, PermissionError) as error:
        reporting.print_error("check", error)
        return 2


def _check(options: argparse.Namespace) -> int:
    reporting.tell(repair_around(options.paths))
    with Workers() as workers:
        files, failures = load(options.paths, workers)
        files = _observed(options.observe, files, options) if options.observe else with_neighbours(files)
        failures += set_contexts(files, options.asked)
        given = [file for file in files if file.is_given and not file.context.release.question]
        for file, findings in zip(given, check_files(given, options.to, workers), strict=True):
            file.findings = python2.findings_in(file, files) + findings
    ledger = Ledger(options.paths, files)
    found, unproved = reporting.locate(given, ledger.findings()), ledger.unproved()
    reporting.tell(reporting.describe_releases(given))
    reporting.print_failures(failures)
    seen = [place for file in given for place in _observations(file)]
    if options.json:
        result = {
            "findings": [*map(_finding_json, found)],
            "unproved": [{"file": str(shown(path)), "step": step} for path, step in unproved.items()],
            "errors": [*map(_failure_json, failures)],
        }
        reporting.show([json.dumps(result | ({"observations": seen} if options.observe else {}), indent=2)])
    else:
        step = max(unproved.values(), key=ALL_STEPS.index, default=options.to)
        advice = f"This is unproved. To prove it, run: {reporting.proving_command(options, files, step)}"
        may_be_old = any(f.survey.uses_frameworks and not is_modern(f) and not has_moved(f) for f in given)
        if not (found or unproved or may_be_old):
            advice = "That is no proof: `check` only reads the source."
        lines = [
            *map(_describe_observation, seen),
            *(reporting.describe(each, marks_manual=True) for each in found),
            *(reporting.describe_unproved(path, step) for path, step in unproved.items()),
        ]
        reporting.show([*lines, reporting.printable(f"{_summary(found, len(given))} {advice}")])
    return reporting.exit_code([*found, *unproved], failures)


def _observed(trial: Trial, given: list[File], options: argparse.Namespace) -> list[File]:
    files, entry = trial.among(given)
    if is_plain_python(entry, files, options.asked):
        raise BadInputError(
            f"--observe runs an old script, and {trial.script} has been migrated or is modern"
        )
    observe(trial, entry, files, options)
    return files


def _observations(file: File) -> Iterator[dict[str, Any]]:
    """Each place once, with all the values that each fact had there."""
    places: dict[tuple[int, str], dict[str, list[object]]] = {}
    for seen in file.context.observations:
        for name, value in seen.facts.items():
            values = places.setdefault((seen.line, seen.method), {}).setdefault(name, [])
            values += [value] * (value not in values)
    for (line, method), facts in sorted(places.items()):
        del facts["call_number"]
        yield {"file": str(file.path), "line": line, "method": method, "facts": facts}


def _describe_observation(seen: dict[str, Any]) -> str:
    facts = "".join(f" {name}={'|'.join(map(str, values))}" for name, values in seen["facts"].items())
    return reporting.printable(f"{seen['file']}:{seen['line']}: ran `{seen['method']}`{facts}")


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
