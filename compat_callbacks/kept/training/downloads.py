"""The old places of a downloaded archive's files."""

import os
import tarfile
import zipfile
from typing import Any

from .. import registry


@registry.helper
def get_file(fname: str, origin: str, untar: bool = False, extract: bool = False, **kwargs: Any) -> str:
    """`get_file` that unpacks an archive beside itself, as Keras 2 did.

    Keras 3 unpacks it into a new folder, and returns that. To drop it, use Keras's function, and look for the
    files in the folder that it returns.

    Args:
        fname: The file's name in the cache. With `untar`, the name of what the archive holds.
        origin: Its address.
        untar: Unpack it, and return the path of `fname`.
        extract: Unpack it, and return the archive's path.
        kwargs: As for Keras's function.

    Example:

    ```python
    folder = kept.get_file("words", "https://example.com/words.tar.gz", untar=True)
    ```
    """
    import keras

    is_suffixed = untar and not fname.endswith(".tar.gz")
    archive = keras.utils.get_file(fname + ".tar.gz" * is_suffixed, origin, **kwargs)
    path = archive.removesuffix(".tar.gz") if untar else archive
    is_wanted = not os.path.exists(path) if untar else extract
    if is_wanted and tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            tar.extractall(os.path.dirname(archive), filter="data")
    elif is_wanted and zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(os.path.dirname(archive))
    return path
