"""`compat-callbacks migrate`."""

import difflib
import sys
from collections.abc import Iterator, Sequence

from ..old_apis.idioms import STEPS
from . import reporting
from .project import Failure, File, load
from .reporting import count, printable
from .source.documents import BadFileError, write_atomically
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
    from .migration import migrate

    files, failures = load(options.paths)
    failures += migrate(files, options.to, options.assume_old)
    files = [file for file in files if all(failure.path != file.path for failure in failures)]
    changed = 0
    for file in (file for file in files if file.script.text != file.document.text):
        try:
            if options.write:
                write_atomically(file.path, file.document.encode(file.script.text))
        except BadFileError as error:
            failures.append(Failure(file.path, error))
        else:
            changed += 1
            print(*_diff(file), sep="\n")

    left = reporting.locate(files)
    sys.stdout.flush()
    for located in left:
        print(reporting.describe(located, marks_manual=False), file=sys.stderr)
    reporting.print_failures(failures)
    print(_summary(changed, len(files), len(left), options.write), file=sys.stderr)
    return reporting.exit_code(left, failures)


def _diff(file: File) -> Iterator[str]:
    before, after = file.document.parts(file.document.text), file.document.parts(file.script.text)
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
