"""Brings a log from any place that `tf.io.gfile` can read to a local path."""

import contextlib
import os
import posixpath
import tempfile
from pathlib import Path

from ...errors import BadInputError
from ...internals.locations import local_path
from ...internals.progress import Progress
from ...summaries.dialects import PROJECTOR_CONFIG


class LocalLogs(contextlib.ExitStack):
    """Remote logs are copied for as long as the context lasts, since their values are read out of order."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress
        self._originals: dict[str, str] = {}

    def path_of(self, location: str | os.PathLike[str]) -> Path:
        given = os.fspath(location)
        if (local := local_path(given)) is not None:
            return Path(local)
        given = given.removesuffix("/")
        scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="compat-callbacks-compare-"))
        # The last two names can tell that a run is the v2 callback's validation run.
        copy = Path(scratch, *[name for name in given.split("/")[-2:] if name.strip(".")])
        self._originals[str(copy)] = given
        _fetch(given, copy, self._progress)
        return copy

    def as_given(self, message: str) -> str:
        """The message, naming the logs themselves in place of their copies."""
        for copy, original in self._originals.items():
            message = message.replace(copy, original)
        return message


def _fetch(source: str, target: Path, progress: Progress) -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf

    gfile = tf.io.gfile
    try:
        if not gfile.exists(source):
            return
        copies = {source: target}
        if gfile.isdir(source):
            target.mkdir(parents=True, exist_ok=True)
            folders = {folder: names for folder, _, names in gfile.walk(source)}
            copies = {path: target / path[len(source) :].lstrip("/") for path in _needed_files(folders)}
        progress.begin("Fetching", len(copies))
        for path, copy in copies.items():
            if not copy.resolve().is_relative_to(target.resolve()):
                raise BadInputError(f"{path}: its name leads out of {source}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            gfile.copy(path, str(copy))
            progress.advance(1)
    except tf.errors.OpError as error:
        raise BadInputError(f"{source}: cannot be read: {error.message}") from error


def _needed_files(folders: dict[str, list[str]]) -> list[str]:
    """Event files, and what lies beside a projector config or one folder below it."""
    with_config = {folder.rstrip("/") for folder, names in folders.items() if PROJECTOR_CONFIG in names}
    return [
        posixpath.join(folder, name)
        for folder, names in folders.items()
        for name in names
        if "tfevents" in name or with_config & {folder.rstrip("/"), posixpath.dirname(folder.rstrip("/"))}
    ]
