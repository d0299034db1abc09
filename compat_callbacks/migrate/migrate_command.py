"""`compat-callbacks migrate`."""

import difflib
import sys
from collections.abc import Iterator, Sequence

from ..old_apis.idioms import STEPS
from . import reporting
from .holding_back import ENABLE, hold_back
from .migration import migrate
from .project.files import File, load
from .project.programs import with_neighbours
from .project.workers import Workers
from .project.writing import write_all
from .reporting import count, printable
from .source.script import split_lines


def main(argv: Sequence[str]) -> int:
    parser = reporting.parser_for(
        "migrate",
        description="Show the changes that take scripts and notebooks to a step, and with --write make them.",
        epilog="Exit code: 0 if nothing is left to do by hand, 1 if something is, 2 for bad input.",
    )
    parser.add_argument(
        "--to", choices=STEPS, required=True, help="the step to reach; earlier ones are included"
    )
    parser.add_argument("--write", action="store_true", help="change the files")
    options = parser.parse_args(argv)

    with Workers() as workers:
        files, failures = load(options.paths, workers)
        files = with_neighbours(files)
        mishaps = migrate(files, options.to, options.assume_old, workers)
        held = hold_back(files, options.to, options.assume_old, workers)
    given = [file for file in files if file.is_given and all(found.path != file.path for found in mishaps)]
    changed = [file for file in given if file.is_changed]
    # Before anything is printed, since printing can fail.
    if options.write and not mishaps:
        mishaps = write_all(changed)
    reporting.show(line for file in changed for line in _diff(file))

    left = reporting.locate(given)
    notes = [reporting.describe(located, marks_manual=False) for located in left]
    notes += [
        printable(f"{file.path}: stays old behind `{ENABLE}()` until those lines are ported.")
        for file in held
    ]
    print(*notes, sep="\n", end="\n" * bool(notes), file=sys.stderr)
    reporting.print_failures(failures + mishaps)
    if options.write and mishaps:
        print("No file was changed.", file=sys.stderr)
    else:
        print(_summary(len(changed), len(given), len(left), options.write), file=sys.stderr)
    return reporting.exit_code(left, failures + mishaps)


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
