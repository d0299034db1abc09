"""The command line of `compat-callbacks migrate`."""

import argparse
from collections.abc import Sequence

from ..old_apis.idioms import ALL_STEPS
from ..originals import choice
from ..trials import guarding
from . import reporting
from .proving.trial import Trial

_NEED_A_PROOF = ("against", "original", "steps", "allow")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = reporting.parser_for(
        "migrate",
        description="Show the changes that take scripts and notebooks to a step. "
        "With --prove and --write, make those that are proved.",
        epilog="Exit code: 0 if nothing is left to do by hand, and with --prove the trainings agree. "
        "1 if something is left or unproved, or they differ. 2 for bad input, or if nothing was compared.",
    )
    add = parser.add_argument
    needs_no_step = bool({"--undo", "--accept"}.intersection(argv))
    add(
        "--to",
        choices=ALL_STEPS,
        required=not needs_no_step,
        help="the step to reach; earlier ones are included",
    )
    add(
        "--drop",
        action="append",
        default=[],
        metavar="PART",
        help="with --to native: take today's behaviour in place of this kept part; may be repeated",
    )
    add("--write", action="store_true", help="change the files that --prove has proved")
    add(
        "--unproved",
        action="store_true",
        help="with --write: also write what is not proved, and keep the old text for a later proof",
    )
    add(
        "--prove",
        type=Trial.parse,
        action="append",
        metavar='"SCRIPT ARGS"',
        help="run the old script briefly, rewrite with what that shows, and compare old and new with `ab`; "
        "may be repeated",
    )
    add("--against", metavar="GIT_REVISION", help="with --prove: take the old text from this revision")
    choice.add_options(parser, "the old side of --prove")
    add("--steps", type=int, metavar="N", help="with --prove: compare N training steps, as `ab` does")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="NAME",
        help="with --prove: accept a known difference, or a reported idiom; may be repeated",
    )
    guarding.add_option(parser)
    add("--undo", action="store_true", help="bring the old text back, and keep later edits; needs no --to")
    add("--accept", action="store_true", help="stop listing the paths as unproved; needs no --to")
    options = reporting.parse(parser, argv)
    options.prove = options.prove or []
    options.original = choice.is_wanted(options)
    if options.undo + options.accept + bool(options.write or options.prove) > 1:
        parser.error("--undo and --accept each stand alone: give only the paths with them")
    if options.steps is not None and options.steps < 1:
        parser.error(f"--steps needs a whole number of at least 1; got {options.steps}")
    if options.against == "":
        parser.error("--against needs a revision; got an empty one")
    if not options.prove and any(getattr(options, name) for name in _NEED_A_PROOF):
        parser.error("--against, --original, --steps and --allow need --prove")
    if options.drop and options.to != "native":
        parser.error("--drop needs --to native")
    options.drop = list(dict.fromkeys(part.removeprefix("kept.") for part in options.drop))
    if options.unproved and not options.write:
        parser.error("--unproved needs --write")
    return options
