"""The old Python for a script, and the options with which the commands choose it."""

import argparse
import os
import shutil
from collections.abc import Sequence

from ..dating.release import Release
from ..errors import BadInputError
from ..old_apis.behaviours import CELLS_BY_SCOPE, STANDALONE_DEFAULTS
from ..old_apis.versions import TENSORFLOW_VERSION

NO_NOTEBOOKS_ON_PYTHON_2 = (
    "--original runs no notebook on Python 2. Make it a script with `jupyter nbconvert --to script`"
)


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


def is_wanted(options: argparse.Namespace) -> bool:
    return bool(options.original or options.original_with or options.original_python)


def python_for(release: Release, packages: Sequence[str], own: str | None) -> str:
    # Every start of `run` imports this module, so it pays only for the options.
    from .cache import UnavailableError
    from .environment import original_python

    if own is None:
        keras = release.settled().keras
        if release.unmet_pin:
            raise BadInputError(release.unmet_pin)
        has_other_defaults = release.api == "tf.keras" and release.had(STANDALONE_DEFAULTS)
        if keras is None or has_other_defaults or release.had(CELLS_BY_SCOPE):
            raise BadInputError(
                f"--original is TensorFlow {TENSORFLOW_VERSION}, and this was written for {release}. Give "
                "--original-python with such an environment, or accept 1.15 with `--tensorflow 1.15`"
            )
        try:
            return str(original_python(keras, packages, release.python))
        except UnavailableError as error:
            raise BadInputError(str(error)) from error
    if packages:
        raise BadInputError("--original-with cannot add to your own environment; install the package there")
    found = shutil.which(os.path.expanduser(own))
    if found is None:
        raise BadInputError(f"--original-python needs a Python program, and {own} is not one")
    return os.path.abspath(found)
