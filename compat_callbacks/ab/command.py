"""`compat-callbacks ab OLD.py [NEW.py] [-- ARGS...]`."""

import argparse
from collections.abc import Sequence

from ..compare.options import EXIT_CODES, add_options, compare_and_report
from ..compare.progress import Progress
from ..compare.result import Comparison
from ..compare.settings import Settings


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks ab",
        usage="%(prog)s [OPTIONS] OLD.py [NEW.py] [-- ARGS...]",
        description="Run two sides of a migration from the same first weights, on the same batches and "
        "without dropout, and compare them. One script: graph mode against eager mode, both under `run`. "
        "Two: the old one under `run`, the new one as plain Python. Both get the ARGS.",
        epilog=f"{EXIT_CODES} A side that crashes is bad input.",
    )
    add = parser.add_argument
    add("old", metavar="OLD.py", help="side A")
    add("new", metavar="NEW.py", nargs="?", help="side B")
    add("--plain-old", action="store_true", help="run OLD.py as plain Python too: it is migrated already")
    add("--include", action="append", default=[], metavar="PACKAGE", help="as for `run`")
    add("--epochs", type=_positive, metavar="N", help="train for at most N epochs")
    add(
        "--steps",
        type=_positive,
        metavar="N",
        help="cut epochs to N batches, and stop with the epoch or train_on_batch call that reaches N steps",
    )
    add("--keep", metavar="DIR", help="keep the logs, in DIR/A and DIR/B")
    add_options(parser)
    own = argv[: argv.index("--")] if "--" in argv else argv
    options = parser.parse_intermixed_args(own)

    def compare_sides(settings: Settings, progress: Progress) -> Comparison:
        from .experiment import Experiment, run_experiment

        experiment = Experiment(
            options.old,
            options.new,
            argv[len(own) + 1 :],
            options.plain_old,
            options.include,
            options.epochs,
            options.steps,
            options.keep,
        )
        return run_experiment(experiment, settings, progress)

    return compare_and_report(parser.prog, options, compare_sides)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1; got {text!r}")
    return int(text)
