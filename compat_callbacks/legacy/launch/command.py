"""`compat-callbacks run`."""

import argparse
import sys
from collections.abc import Sequence

from ...errors import BadInputError
from ...originals import choice
from ..settings import DEFAULT_MODE, MODES, Settings
from .script import run_script


def _on_original(parser: argparse.ArgumentParser, options: argparse.Namespace, command: list[str]) -> int:
    from .on_original import run_on_original

    if options.mode != "graph" or options.log_dir:
        parser.error("--original runs the script as it is: with no --mode or --log-dir")
    if (
        options.tensorflow
        and not options.original_python
        and not options.tensorflow.startswith(("1.15", "1.x"))
    ):
        parser.error("--original is TensorFlow 1.15. For another release, give --original-python")
    try:
        return run_on_original(
            command[0],
            command[1:],
            is_module=options.is_module,
            packages=options.original_with,
            python=options.original_python,
            keras=options.keras,
        )
    except BadInputError as error:
        print(f"compat-callbacks run: {error}", file=sys.stderr)
        return 2


def main(argv: Sequence[str], migrator: str = "") -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks run",
        usage="%(prog)s [--mode graph|eager] [--tensorflow VERSION] [--keras VERSION]\n"
        "                            [--log-dir DIR] [--include PACKAGE] [--original] [--quiet]\n"
        "                            (SCRIPT | NOTEBOOK | -m MODULE) [ARGS...]",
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
    parser.add_argument(
        "--tensorflow",
        metavar="VERSION",
        help="the release that the script was written for, from 1.0 to 2.15 "
        "(default: the project's pin, or else 1.15)",
    )
    parser.add_argument(
        "--keras",
        metavar="VERSION",
        help="the standalone Keras: 1.2.2, or a release from 2.0.8 to 2.3.1 "
        "(default: the project's pin, or else 2.2.4)",
    )
    parser.add_argument("--log-dir", metavar="DIR", help="write the script's TensorBoard folders under DIR")
    parser.add_argument(
        "--include",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="give an installed package the old names too; may be repeated",
    )
    choice.add_options(parser, "the script")
    parser.add_argument("--quiet", action="store_true", help="do not list the restored behaviours at exit")
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, as `python -m` does")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args(argv)
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command:
        parser.error("give a SCRIPT, or -m MODULE")
    if options.original or options.original_with or options.original_python:
        return _on_original(parser, options, command)
    try:
        Settings(options.mode, include=(*options.include, *command[: options.is_module])).with_versions(
            options.tensorflow, options.keras, "."
        )
    except ValueError as error:
        parser.error(str(error))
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
    )
