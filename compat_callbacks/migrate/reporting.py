"""The arguments, output and exit codes that `check` and `migrate` share."""

import argparse
import io
import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import BadInputError
from ..old_apis.idioms import Step
from .editing.findings import Finding
from .project.files import Failure, File
from .source.documents import Place

_TRAINING = {"fit", "fit_generator", "train_on_batch", "minimize"}


@dataclass(frozen=True)
class Located:
    path: Path
    place: Place
    finding: Finding


def parser_for(command: str, description: str, epilog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"compat-callbacks {command}", description=description, epilog=epilog
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a .py file, a notebook or a folder"
    )
    parser.add_argument(
        "--assume-old",
        action="store_true",
        help="take files that show no sign of their age for TensorFlow 1 code",
    )
    return parser


def locate(files: Sequence[File]) -> list[Located]:
    """Silent changes come first, as nothing else would reveal them."""
    found = [
        Located(file.path, file.document.place(file.text, finding.line), finding)
        for file in files
        for finding in sorted(file.findings, key=lambda finding: finding.line)
    ]
    return sorted(found, key=lambda located: not located.finding.idiom.silent)


def printable(text: str) -> str:
    """Text from the user's files, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def show(lines: Iterable[str]) -> None:
    """Print, also to a reader that has left or knows only cp1252."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        for line in lines:
            print(line)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`; Python would raise it again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def where(path: Path, place: Place | None) -> str:
    cell = f":cell_{place.cell}" if place and place.cell else ""
    return f"{path}{cell}:{place.line}" if place else str(path)


def describe(located: Located, marks_manual: bool) -> str:
    finding = located.finding
    traits = ["silent" if finding.idiom.silent else "loud", finding.step]
    traits += ["by hand"] if marks_manual and finding.changes is None else []
    head = f"{where(located.path, located.place)}: {finding.idiom.name} [{', '.join(traits)}]"
    return printable(f"{head} {finding.message} ({finding.idiom.command})")


def print_failures(failures: Sequence[Failure]) -> None:
    for failure in failures:
        print(
            printable(f"{where(failure.path, failure.error.place)}: error: {failure.error}"), file=sys.stderr
        )


def print_error(command: str, error: BadInputError) -> None:
    print(f"compat-callbacks {command}: error:", "\n".join(map(printable, error.args)), file=sys.stderr)


def unproved(step: Step, paths: Sequence[Path], files: Sequence[File], was_written: bool = False) -> str:
    """The last line of a command that ran nothing."""
    signs = {
        file: (
            file.path.stem in ("train", "main"),
            file.survey.has_main_guard,
            bool(file.survey.words & _TRAINING),
        )
        for file in files
    }
    likeliest = max((file for file in files if any(signs[file])), key=signs.__getitem__, default=None)
    script = shlex.quote(str(likeliest.path)) if likeliest else "SCRIPT"
    words = ["compat-callbacks", "migrate", "--to", step, *map(str, paths), "--prove", f"{script} ARGS"]
    return f"This is unproved. To prove it, run{' on the old files' * was_written}: {shlex.join(words)}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def exit_code(findings: Sequence[Located], failures: Sequence[Failure]) -> int:
    return 2 if failures else int(bool(findings))
