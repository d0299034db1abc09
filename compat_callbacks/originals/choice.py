"""The old Python for a script, and the options with which `run` and `ab` choose it."""

import argparse
import os
import shutil
from collections.abc import Sequence

from ..errors import BadInputError
from ..old_apis.versions import TENSORFLOW_VERSION


def add_options(parser: argparse.ArgumentParser, subject: str) -> None:
    add = parser.add_argument
    add(
        "--original",
        action="store_true",
        help=f"run {subject} on the real TensorFlow {TENSORFLOW_VERSION}, which the first use builds",
    )
    add(
        "--original-with",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="the same, with this package installed too; may be repeated",
    )
    add("--original-python", metavar="PATH", help="the same, with the Python of your own old environment")


def python_for(script: str, packages: Sequence[str], own: str | None, keras: str | None = None) -> str:
    # Every start of `run` imports this module, so it pays only for the options.
    from ..old_apis.pins import keras_for
    from .cache import UnavailableError
    from .environment import original_python

    if own is None:
        try:
            return str(original_python(keras_for(script, keras).version, packages))
        except UnavailableError as error:
            raise BadInputError(str(error)) from error
    if packages:
        raise BadInputError("--original-with cannot add to your own environment; install the package there")
    found = shutil.which(os.path.expanduser(own))
    if found is None:
        raise BadInputError(f"--original-python needs a Python program, and {own} is not one")
    return os.path.abspath(found)
