"""The `compat-callbacks` command. Only the chosen subcommand is imported, to keep start-up quick."""

import argparse
import functools
import importlib
import os
import sys
import traceback
from collections.abc import Callable, Sequence

_FAULT, _INTERRUPTED, _CLOSED_PIPE = 2, 130, 141
# Each module has `main(argv) -> int`, and parses its own arguments.
_COMMANDS = {
    "run": ("legacy.launch.command", "run a TensorFlow 1 script unmodified"),
    "compare": ("compare.command", "tell whether two log folders show the same training"),
    "ab": ("ab.command", "run two sides of a migration and compare their logs"),
    "check": ("migrate.check_command", "list the old idioms in scripts and notebooks"),
    "migrate": ("migrate.migrate_command", "rewrite scripts and notebooks for a migration step"),
    "convert": ("convert.command", "convert an old model, checkpoint or log folder, and check it"),
    "explain": ("old_apis.explain_command", "describe an old idiom, with a before and after"),
    "fetch": ("originals.command", "fill the cache of old packages, for use without a network"),
}
# `run --mode eager` runs a script's migration. By name, since child processes need it too.
MIGRATOR = "compat_callbacks.migrate.in_memory:eager_contents"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="compat-callbacks",
        description="Keep TensorFlow 1 training scripts running, migrate them, and compare their logs.",
        epilog="Each command has its own --help.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    module, _ = _COMMANDS[parser.parse_args(arguments[:1]).command]
    command = importlib.import_module(f"{__package__}.{module}").main
    if arguments[0] in ("run", "ab"):
        command = functools.partial(command, migrator=MIGRATOR)
    if arguments[0] == "run":  # signals and errors are the script's own
        return command(arguments[1:])
    return _run_to_a_clean_end(command, arguments[1:])


def _run_to_a_clean_end(command: Callable[[list[str]], int], arguments: list[str]) -> int:
    """Exit code 1 is a verdict, so neither an interruption nor a fault of ours may give it."""
    from .internals.leftovers import cleaning_up_when_ended

    try:
        with cleaning_up_when_ended():
            code = command(arguments)
            sys.stdout.flush()
            return code
    except BrokenPipeError:
        # Python flushes both again as it ends.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return _CLOSED_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        traceback.print_exc()
        return _FAULT
