"""The options, output and exit codes that `compare` and `ab` share."""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable
from pathlib import Path

from ..errors import BadInputError
from ..internals.progress import Progress, StderrProgress
from .report.wording import printable
from .result import Comparison
from .settings import DEFAULT_ATOL, DEFAULT_RTOL, Settings

EXIT_CODES = (
    "Exit 0: the logs agree. 1: something differs, or one log lacks epochs or scalars of the other. "
    "2: bad input, or nothing in common."
)
_EXIT_CODE = {"agree": 0, "differ": 1, "nothing in common": 2}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rtol", type=float, default=DEFAULT_RTOL, help="relative tolerance (default: %(default)s)")
    add("--atol", type=float, default=DEFAULT_ATOL, help="absolute tolerance (default: %(default)s)")
    add("--strict", action="store_true", help="fail on any series or point that is on one side only")
    add("--partial", action="store_true", help="accept a log that lacks epochs, runs or scalars of the other")
    add(
        "--map",
        type=_pair_of_names,
        action="append",
        default=[],
        metavar="IN_A=IN_B",
        help="pair a series, layer or run of A with one of B; may be repeated",
    )
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the series that match, such as '*_grad'; may be repeated",
    )
    add("--json", action="store_true", help="print the result as JSON")
    add("--html", type=Path, metavar="FILE", help="also write a self-contained report with charts")


def _pair_of_names(text: str) -> tuple[str, str]:
    parts = text.split("=")
    # Runs are often named like `lr=0.1`, so with several signs the middle one parts the names.
    middle = len(parts) // 2
    names = "=".join(parts[:middle]), "=".join(parts[middle:])
    if len(parts) % 2 or not all(names):
        raise argparse.ArgumentTypeError(f"expected NAME_IN_A=NAME_IN_B; got {text!r}")
    return names


def compare_and_report(
    command: str, options: argparse.Namespace, compare: Callable[[Settings, Progress], Comparison]
) -> int:
    try:
        settings = Settings(
            options.rtol,
            options.atol,
            options.strict,
            dict(options.map),
            tuple(options.ignore),
            options.partial,
        )
        if options.html and options.html.is_dir():
            raise BadInputError(f"--html needs a file name, and {options.html} is a folder")
        with contextlib.closing(StderrProgress()) as progress:
            comparison = compare(settings, progress)
        try:
            _print(comparison, options.json)
        finally:  # The reader of a pipe may leave early, as `head` does.
            if options.html:
                _write_page(comparison, options.html)
    except BadInputError as error:
        print(f"{command}: error:", "\n".join(map(printable, error.args)), file=sys.stderr)
        return 2
    return _EXIT_CODE[comparison.verdict]


def _print(comparison: Comparison, as_json: bool) -> None:
    if as_json:
        print(json.dumps(comparison.to_dict(), indent=2), flush=True)
    else:
        from .report.terminal import show

        show(comparison)


def _write_page(comparison: Comparison, path: Path) -> None:
    from .report.page import as_html

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_html(comparison), encoding="utf-8")
    except OSError as error:
        raise BadInputError(f"cannot write the report to {path}: {error.strerror}") from error
    print(f"Report: {printable(str(path))}", file=sys.stderr)
