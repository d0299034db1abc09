"""`compat-callbacks fetch`."""

import argparse
import functools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..old_apis.packages import KERAS_VERSIONS, TENSORFLOW_PARTS, keras_packages
from ..old_apis.versions import KERAS_VERSION, TENSORFLOW_VERSION, original_name
from . import cache, environment, packages


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks fetch",
        description="Fill the cache with the old packages that `run` uses, so that it needs no network.",
        epilog=f"{cache.ENVIRONMENT_VARIABLE} moves the cache. It can be copied to another machine.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--keras",
        metavar="VERSION",
        action="append",
        default=[],
        choices=(*KERAS_VERSIONS, "all"),
        help=f"a Keras to fetch besides {KERAS_VERSION}, or `all`; may be repeated",
    )
    parser.add_argument("--keras-only", action="store_true", help="leave out `tf.contrib` and Estimator")
    parser.add_argument(
        "--original",
        action="store_true",
        help=f"also build the real TensorFlow {TENSORFLOW_VERSION}, with each Keras",
    )
    parser.add_argument(
        "--original-with",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="the same, with this package installed too; may be repeated",
    )
    parser.add_argument(
        "--python", type=int, choices=(2, 3), default=3, help="the Python of the real TensorFlow (default: 3)"
    )
    options = parser.parse_args(argv)
    versions = dict.fromkeys(KERAS_VERSIONS if "all" in options.keras else (KERAS_VERSION, *options.keras))
    groups = [
        *map(keras_packages, versions),
        *((part,) for part in TENSORFLOW_PARTS if not options.keras_only),
    ]
    wanted: dict[str, Callable[[], Path]] = {
        str(group[0]): functools.partial(packages.fetch, *group) for group in groups
    }
    for version in versions if options.original or options.original_with else ():
        wanted[f"{original_name(options.python)} with Keras {version}"] = functools.partial(
            environment.original_python, version, options.original_with, options.python
        )
    failed = False
    for name, get in wanted.items():
        try:
            print(f"{name}: {get()}")
        except cache.UnavailableError as error:
            print(f"compat-callbacks fetch: {error}", file=sys.stderr)
            failed = True
    return int(failed)
