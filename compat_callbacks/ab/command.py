"""`compat-callbacks ab OLD.py [NEW.py] [-- ARGS...]`."""

import argparse
from collections.abc import Sequence

from ..compare.options import add_options, compare_and_report
from ..compare.result import Comparison
from ..compare.settings import Settings
from ..dating import options as dating
from ..internals.progress import Progress
from ..originals import choice
from ..trials import guarding


def main(argv: Sequence[str], migrator: str = "") -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks ab",
        usage="%(prog)s [OPTIONS] OLD.py [NEW.py] [-- ARGS...]",
        description="Train two scripts or notebooks in lockstep, and tell whether they train alike. "
        "A is OLD.py, on the real TensorFlow 1.15 with --original and otherwise under `run`. B is NEW.py as "
        "plain Python. With one script, B is `run` against the original, or else `run --mode eager`. "
        "Both get the ARGS, and work in scratch views that leave your files alone.",
        epilog="Exit 0: they agree. 1: they differ. 2: bad input, a side that crashed, or no proof.",
    )
    add = parser.add_argument
    add("old", metavar="OLD.py", help="side A")
    add("new", metavar="NEW.py", nargs="?", help="side B")
    choice.add_options(parser, "A")
    add("--plain-old", action="store_true", help="run OLD.py as plain Python too: it is migrated already")
    dating.add_options(parser)
    add("--epochs", type=_positive, metavar="N", help="train for at most N epochs")
    add(
        "--steps",
        type=_positive,
        metavar="N",
        help="cut epochs to N batches, and stop with the epoch or the turn of a loop that reaches N steps",
    )
    add(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="accept a kind of difference, or those that an idiom explains; may be repeated",
    )
    add("--keep", metavar="DIR", help="keep the logs, files and output of the sides, in DIR/A and DIR/B")
    add("--in-place", action="store_true", help="run A and then B on your real files, with no scratch views")
    guarding.add_option(parser)
    add_options(parser)
    own = argv[: argv.index("--")] if "--" in argv else argv
    options = parser.parse_intermixed_args(own)

    def compare_sides(settings: Settings, progress: Progress) -> Comparison:
        from .experiment import Experiment, run_experiment

        given = {name: value for name, value in vars(options).items() if name in Experiment.__annotations__}
        experiment = Experiment(args=argv[len(own) + 1 :], migrator=migrator, **given)
        return run_experiment(experiment, settings, progress)

    return compare_and_report(parser.prog, options, compare_sides)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1; got {text!r}")
    return int(text)
