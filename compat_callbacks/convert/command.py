"""`compat-callbacks convert OLD NEW`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..compare.report.wording import printable
from ..errors import BadInputError
from ..trials import guarding
from . import parts_module
from .destination import Destination
from .jobs import run_job
from .kinds import Kind, kind_of
from .request import Outcome, Request, Verdict

_EXIT_CODES = {Verdict.SAME: 0, Verdict.DIFFERENT: 1, Verdict.UNCHECKED: 3}
_BAD_INPUT = 2
_CHECKING = ("inputs", "original")
_OPTIONS = {
    Kind.MODEL: (
        *(*_CHECKING, "to", "weights", "custom_objects", "old_custom_objects"),
        *("no_compile", "predict_only", "trust", "module"),
    ),
    Kind.GRAPH: (*_CHECKING, "input", "output"),
    Kind.LOGS: ("to", "map"),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks convert",
        description="Convert an old Keras model, Saver checkpoint, frozen graph or log folder, and check it.",
        epilog="Exit codes: 0 NEW is written and checked, 1 it differs and is not written, 2 bad input, "
        "3 NEW is written but could not be checked.",
    )
    add = parser.add_argument
    add(
        "old",
        metavar="OLD",
        type=Path,
        help="an .h5, .keras, .json, .yaml, pickle, SavedModel, checkpoint, .pb or log folder",
    )
    add("new", metavar="NEW", type=Path, help="a .keras file for a Keras model, and otherwise a folder")
    add("--force", action="store_true", help="replace NEW if it exists")
    add("--inputs", metavar="FILE.npz", type=Path, help="check on these inputs, in place of generated ones")
    add("--original", action="store_true", help="check against the real TensorFlow 1.15")
    add("--to", choices=("keras3", "tf-keras"), help="the Keras that goes on with NEW (default: keras3)")
    guarding.add_option(parser)
    add = parser.add_argument_group("Keras models").add_argument
    add("--weights", metavar="FILE.h5", type=Path, help="the weights of a JSON or YAML model")
    add("--custom-objects", metavar="MODULE", help="a module or .py file with your layers and functions")
    add("--old-custom-objects", metavar="MODULE", help="the same before it was ported, for the check")
    add("--no-compile", action="store_true", help="leave out the loss, the metrics and the optimizer")
    add("--predict-only", action="store_true", help="leave those out, and check predictions but not training")
    add("--trust", action="store_true", help="let code in OLD run: a pickle, or a Lambda under --original")
    add("--module", action="store_true", help="copy the model's kept parts into a module beside NEW")
    add = parser.add_argument_group("checkpoints and frozen graphs").add_argument
    add("--input", metavar="NAME[=VALUE]", action="append", help="a tensor to feed, or to fix at VALUE")
    add("--output", metavar="NAME", action="append", help="a tensor to return")
    add = parser.add_argument_group("logs").add_argument
    add("--map", metavar="OLD=NEW", action="append", help="rename a metric or a layer, as in acc=accuracy")
    return parser


def _convert(options: argparse.Namespace) -> Outcome:
    kind = kind_of(options.old, names_tensors=bool(options.input or options.output))
    others = {name for names in _OPTIONS.values() for name in names} - set(_OPTIONS[kind])
    if given := sorted(f"--{name.replace('_', '-')}" for name in others if getattr(options, name)):
        raise BadInputError(f"{options.old} is {kind.value}, which takes no {', '.join(given)}.")
    if options.module and options.to == "tf-keras":
        raise BadInputError("--module needs Keras 3. A model for tf-keras needs this package.")
    request = Request(**vars(options))
    kept_as_is = [path for path in (request.old, request.weights, request.inputs) if path]
    with Destination(request.new, kept_as_is, request.force, is_folder=kind != Kind.MODEL) as destination:
        outcome = run_job(kind, request, destination.draft)
        if outcome.verdict != Verdict.DIFFERENT:
            if request.module:
                outcome.notes.append(parts_module.write_beside(request.new, destination.draft))
            destination.commit()
    return outcome


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    try:
        outcome = _convert(options)
    except (BadInputError, OSError) as error:
        print(*map(printable, f"{parser.prog}: {error}".split("\n")), sep="\n", file=sys.stderr)
        return _BAD_INPUT
    written = "was not written" if outcome.verdict == Verdict.DIFFERENT else "is written"
    last = f"{outcome.verdict.value}: {outcome.summary} {options.new} {written}."
    print(*map(printable, "\n".join([*outcome.notes, last]).split("\n")), sep="\n")
    return _EXIT_CODES[outcome.verdict]
