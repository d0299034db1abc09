"""`compat-callbacks compare A B`."""

import argparse
from collections.abc import Sequence

from ..internals.progress import Progress
from .options import EXIT_CODES, add_options, compare_and_report
from .result import Comparison
from .settings import Settings


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks compare",
        description="Tell whether two TensorBoard logs show the same training, in whichever dialects.",
        epilog=EXIT_CODES,
    )
    parser.add_argument("a", metavar="A", help="a log folder or event file")
    parser.add_argument("b", metavar="B", help="another one")
    add_options(parser)
    options = parser.parse_args(argv)

    def compare_paths(settings: Settings, progress: Progress) -> Comparison:
        from .comparison import compare

        return compare(options.a, options.b, settings, progress)

    return compare_and_report(parser.prog, options, compare_paths)
