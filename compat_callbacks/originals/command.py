"""`compat-callbacks fetch`."""

import argparse
import sys
from collections.abc import Sequence

from ..old_apis.packages import KERAS_VERSIONS, TENSORFLOW_PARTS, keras_packages
from ..old_apis.versions import KERAS_VERSION
from . import cache, packages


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
    asked = parser.parse_args(argv).keras
    versions = dict.fromkeys(KERAS_VERSIONS if "all" in asked else (KERAS_VERSION, *asked))
    failed = False
    for group in (*map(keras_packages, versions), *((part,) for part in TENSORFLOW_PARTS)):
        try:
            print(f"{group[0]}: {packages.fetch(*group)}")
        except cache.UnavailableError as error:
            print(f"compat-callbacks fetch: {error}", file=sys.stderr)
            failed = True
    return int(failed)
