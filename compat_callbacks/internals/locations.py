"""Paths as `tf.io.gfile` reads them, without importing TensorFlow."""

import os
import re

# Unlike a browser, gfile decodes no percent signs, and ignores the host of a `file` address.
_ADDRESS = re.compile(r"([a-zA-Z][0-9a-zA-Z.]*)://[^/]*(.*)", re.DOTALL)


def local_path(location: str) -> str | None:
    """The path on this machine, or None for another file system, such as `gs://` or `ram://`."""
    address = _ADDRESS.fullmatch(location)
    if address is None:
        return location
    return address[2] if address[1] == "file" else None


def absolute(location: str) -> str:
    """The same place, whatever the working folder becomes."""
    local = local_path(location)
    return location if local is None else os.path.abspath(local)
