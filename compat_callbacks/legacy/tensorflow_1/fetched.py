"""The folders of TensorFlow's old packages, fetched when a script first needs them."""

import functools
import sys
from pathlib import Path

from ...old_apis.packages import Package
from ...originals import cache, packages

WAY_FORWARD = (
    "Run `compat-callbacks fetch` where the package index can be reached, and copy the cache or point "
    f"{cache.ENVIRONMENT_VARIABLE} at it."
)


@functools.cache
def folder(package: Package) -> Path | None:
    """None if it cannot be had. A process tries once, and says why it failed."""
    try:
        return packages.fetch(package, patient=False)
    except cache.UnavailableError as error:
        print(f"compat-callbacks: {error}", file=sys.stderr)
        return None
