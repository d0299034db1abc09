"""`compat-callbacks run`."""

import argparse
import os
import sys
from collections.abc import Sequence

from ...dating.options import Asked, add_options
from ...dating.programs import date_command
from ...errors import BadInputError
from ...originals import choice
from ...sources.notebooks import is_notebook
from ..settings import DEFAULT_MODE, MODES
from .script import run_script


def _on_original(
    parser: argparse.ArgumentParser, options: argparse.Namespace, command: list[str], asked: Asked
) -> int:
    from .on_original import run_on_original

    if options.mode != "graph" or options.log_dir:
        parser.error("--original runs the script as it is: with no --mode or --log-dir")
    try:
        if not options.is_module and not os.path.exists(command[0]):
            raise BadInputError(f"can't open file {os.path.abspath(command[0])!r}: no such file")
        release = date_command(command[0], options.is_module, asked)
        if release.python == 2 and is_notebook(command[0]) and not options.is_module:
            raise BadInputError(choice.NO_NOTEBOOKS_ON_PYTHON_2)
        python = choice.python_for(release, options.original_with, options.original_python)
        if not options.quiet:
            print(f"compat-callbacks: written for {release}.", file=sys.stderr)
        return run_on_original(python, command[0], command[1:], is_module=options.is_module)
    except BadInputError as error:
        print(f"compat-callbacks run: {error}", file=sys.stderr)
        return 2


def main(argv: Sequence[str], migrator: str = "") -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks run",
        usage="%(prog)s [--mode graph|eager] [--tensorflow VERSION] [--keras VERSION]\n"
        "                            [--python 2|3] [--log-dir DIR] [--include PACKAGE] [--original]\n"
        "                            [--quiet] (SCRIPT | NOTEBOOK | -m MODULE) [ARGS...]",
        description="Run a script written for TensorFlow 1.15 or standalone Keras, without changing it.",
        epilog="Everything after SCRIPT or MODULE goes to the script.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--mode",
        choices=MODES,
        default=DEFAULT_MODE,
        help="the runtime to train on (default: graph, but eager for TensorFlow 2)",
    )
    add_options(parser)
    parser.add_argument("--log-dir", metavar="DIR", help="write the script's TensorBoard folders under DIR")
    choice.add_options(parser, "the script")
    parser.add_argument("--quiet", action="store_true", help="do not list the restored behaviours at exit")
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, as `python -m` does")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args(argv)
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command:
        parser.error("give a SCRIPT, or -m MODULE")
    asked = Asked.of(parser, options)
    if choice.is_wanted(options):
        return _on_original(parser, options, command, asked)
    return run_script(
        command[0],
        command[1:],
        mode=options.mode,
        log_dir=options.log_dir,
        include=options.include,
        quiet=options.quiet,
        is_module=options.is_module,
        keras=options.keras,
        tensorflow=options.tensorflow,
        migrator=migrator,
        python=options.python,
        may_restart=sys.orig_argv[-len(argv) :] == list(argv),
    )
