"""The release of TensorFlow that the script was written for."""

import functools

from packaging.version import Version

from . import settings


def predates(version: str) -> bool:
    return _is_earlier(settings.current.tensorflow, version)


@functools.cache
def _is_earlier(first: str, second: str) -> bool:
    return Version(first) < Version(second)
