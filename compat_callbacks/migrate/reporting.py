"""The arguments, output and exit codes that `check` and `migrate` share."""

import argparse
import io
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..compare.report.wording import printable
from ..dating.options import Asked, add_options
from ..errors import BadInputError
from ..old_apis.idioms import Step
from ..sources.imports import shown
from .editing.findings import Finding
from .project.files import Failure, File
from .project.programs import Program, programs_of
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
        help="take files that show no sign of their age for old code, as `run` does",
    )
    add_options(parser)
    return parser


def parse(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    options = parser.parse_args(argv)
    options.asked = Asked.of(parser, options)
    return options


def describe_releases(files: Sequence[File]) -> Iterator[str]:
    """A line for each release that the files were taken to be for."""
    groups: dict[str, list[File]] = {}
    for file in (file for file in files if file.is_given and file.survey.uses_frameworks):
        release, doubt = file.context.release, file.context.doubt
        words = f"written for {release}" if release is file.origin else f"taken to be for {release}"
        if not release.question:
            groups.setdefault(words + f", though it may be for {doubt}" * bool(doubt), []).append(file)
    for words, (first, *others) in groups.items():
        yield f"{first.path}{f' and {len(others)} more' if others else ''}: {words}"
    old = (file.origin for file in files if file.is_given and file.context.release is file.origin)
    yield from list(filter(None, (release.python_doubt for release in old)))[:1]


def locate(files: Sequence[File], kept: Sequence[tuple[File, Finding]] = ()) -> list[Located]:
    """The files' findings, and those `kept` from earlier. Silent ones come first, as nothing reveals them."""
    findings = {file: list(file.findings) for file in files}
    for file, finding in kept:
        findings.setdefault(file, []).append(finding)
    found = [
        Located(file.path, file.document.place(file.text, finding.line), finding)
        for file in findings
        for finding in sorted(findings[file], key=lambda finding: finding.line)
    ]
    return sorted(found, key=lambda located: not located.finding.idiom.silent)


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
    tell(f"{where(failure.path, failure.error.place)}: error: {failure.error}" for failure in failures)


def print_error(command: str, error: BadInputError | OSError) -> None:
    lines = [str(error)] if isinstance(error, OSError) else error.args
    print(f"compat-callbacks {command}: error:", "\n".join(map(printable, lines)), file=sys.stderr)


def tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def describe_unproved(path: Path, step: Step) -> str:
    fate = "" if path.exists() else ", and is gone since"
    return printable(f"{shown(path)}: unproved: it was rewritten to {step} without a proof{fate}")


def proving_command(options: argparse.Namespace, files: Sequence[File], step: Step, *flags: str) -> str:
    """The command that proves the paths, with the likeliest script."""

    def signs(program: Program) -> tuple[bool, ...]:
        entry = program.entry
        trains = any(file.survey.words & _TRAINING for file in program.files)
        is_named_so = entry.path.stem.startswith(("train", "main"))
        return trains, entry.is_given, is_named_so, entry.survey.has_main_guard, entry.survey.uses_frameworks

    programs = [program for program in programs_of(files) if any(file.is_given for file in program.files)]
    likeliest = max(programs, key=signs).entry if programs else None
    script = likeliest and (likeliest.path if likeliest.is_given else shown(likeliest.real))
    words = ["compat-callbacks", "migrate", "--to", step, *map(_as_argument, options.paths)]
    words += options.asked.words
    words += ["--prove", shlex.quote(_as_argument(script)) if script else "SCRIPT", *flags]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _as_argument(path: Path) -> str:
    return os.path.join(os.curdir, path) if str(path).startswith("-") else str(path)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def exit_code(findings: Sequence[object], failures: Sequence[Failure]) -> int:
    return 2 if failures else int(bool(findings))
