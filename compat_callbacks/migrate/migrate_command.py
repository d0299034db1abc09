"""`compat-callbacks migrate`."""

import argparse
import difflib
import sys
from collections.abc import Iterator, Sequence

from ..errors import BadInputError
from ..old_apis.idioms import STEPS
from ..sources.text import split_lines
from . import reporting
from .holding_back import ENABLE, hold_back
from .migration import migrate
from .project.files import File, load
from .project.programs import with_neighbours
from .project.workers import Workers
from .project.writing import write_all
from .proving.trial import Trial, is_plain_python, observe, outside, prove
from .reporting import Located, count, printable


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = reporting.parser_for(
        "migrate",
        description="Show the changes that take scripts and notebooks to a step, and with --write make them.",
        epilog="Exit code: 0 if nothing is left to do by hand, and with --prove the trainings agree. "
        "1 if something is left, or they differ. 2 for bad input, or if nothing could be compared.",
    )
    add = parser.add_argument
    add("--to", choices=STEPS, required=True, help="the step to reach; earlier ones are included")
    add("--write", action="store_true", help="change the files")
    add(
        "--prove",
        type=Trial.parse,
        metavar='"SCRIPT ARGS"',
        help="run the old script briefly, rewrite with what that shows, and compare old and new with `ab`",
    )
    add("--original", action="store_true", help="with --prove: run the old side on the real TensorFlow 1.15")
    add("--steps", type=int, metavar="N", help="with --prove: compare N training steps, as `ab` does")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="with --prove: accept a known difference, or a reported idiom; may be repeated",
    )
    options = parser.parse_args(argv)
    if not options.prove and (options.original or options.allow or options.steps is not None):
        parser.error("--original, --steps and --allow need --prove")
    if options.steps is not None and options.steps < 1:
        parser.error(f"--steps needs a whole number of at least 1; got {options.steps}")
    return options


def main(argv: Sequence[str]) -> int:
    options = _parse(argv)
    try:
        return _migrate(options)
    except BadInputError as error:
        reporting.print_error("migrate", error)
        print("No file was changed.", file=sys.stderr)
        return 2


def _migrate(options: argparse.Namespace) -> int:
    assume_old, is_plain = options.assume_old, False
    with Workers() as workers:
        files, failures = load(options.paths, workers)
        if options.prove:
            from ..ab.judging.differences import check_allowed

            check_allowed(options.allow)
            files, entry = options.prove.among(files)
            if not (is_plain := is_plain_python(entry, files, assume_old)):
                observe(options.prove, entry, files)
        else:
            files = with_neighbours(files)
        mishaps = migrate(files, options.to, assume_old, workers)
        held = hold_back(files, options.to, assume_old, workers)
    given = [file for file in files if file.is_given and all(found.path != file.path for found in mishaps)]
    changed, left = [file for file in given if file.is_changed], reporting.locate(given)
    code, verdict, report = (
        0,
        reporting.unproved(options.to, options.paths, given, options.write and bool(changed)),
        "",
    )
    if options.prove:
        code, verdict, report = _proof(options, changed, is_plain, left)
        if not code and (others := outside(entry, files)):
            verdict += f" Not imported by it, so unproved: {', '.join(str(file.path) for file in others)}."
    # Before anything is printed, since printing can fail.
    if options.write and not mishaps:
        mishaps = write_all(changed)
    reporting.show(line for file in changed for line in _diff(file))

    notes = [report, *(reporting.describe(located, marks_manual=False) for located in left)]
    notes += [printable(f"{file.path}: stays old behind `{ENABLE}()`, for those lines.") for file in held]
    for note in filter(None, notes):
        print(note, file=sys.stderr)
    reporting.print_failures(failures + mishaps)
    if options.write and mishaps:
        print("No file was changed.", file=sys.stderr)
        return 2
    print(_summary(len(changed), len(given), len(left), options.write), file=sys.stderr)
    print(printable(verdict), file=sys.stderr)
    if options.prove and not code:
        accepted = [
            found for found in left if held and options.to == "compat" and found.finding.holds_back("compat")
        ]
        left = [
            found for found in left if found not in accepted and found.finding.idiom.name not in options.allow
        ]
    return max(code, reporting.exit_code(left, failures + mishaps))


def _proof(
    options: argparse.Namespace, changed: Sequence[File], is_plain: bool, left: Sequence[Located]
) -> tuple[int, str, str]:
    """The exit code, the last line, and `ab`'s report."""
    from ..ab.experiment import SideFailedError

    try:
        comparison = prove(options.prove, changed, is_plain, options)
    except SideFailedError as error:
        if not error.args[0].startswith("B"):
            raise
        code, reason, report = 1, "the new script fails", "\n".join(map(printable, error.args))
    else:
        if comparison.ok:
            extent = f"in {comparison.overlap}" if comparison.overlap else "in this run"
            return 0, f"Proved: old and new AGREE {extent}.", str(comparison)
        code, reason = (
            (1, "old and new DIFFER") if comparison.verdict == "differ" else (2, "nothing could be compared")
        )
        report = str(comparison)
    verdict = f"Unproved: {reason}."
    if options.write and changed:
        verdict += f" Written all the same: {', '.join(str(file.path) for file in changed)}."
    return code, verdict + " See to the findings above first." * bool(left), report


def _diff(file: File) -> Iterator[str]:
    before, after = file.document.parts(file.document.text), file.document.parts(file.text)
    for cell in before:
        name = f"{file.path}:cell_{cell}" if cell else str(file.path)
        old, new = ([line.rstrip("\r\n") for line in split_lines(parts[cell])] for parts in (before, after))
        for line in difflib.unified_diff(old, new, name, name, lineterm=""):
            yield "\t".join(map(printable, line.split("\t")))


def _summary(changed: int, total: int, left: int, wrote: bool) -> str:
    summary = f"{'Rewrote' if wrote else 'Would rewrite'} {changed} of {count(total, 'file')}"
    summary += "." if wrote or not changed else "; add --write to do so."
    if left:
        summary += f" {count(left, 'finding')} left to do by hand"
        summary += ", by the new line numbers." if changed else "."
    return summary
