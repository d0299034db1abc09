"""A CSVLogger's rows, which a resume would otherwise lose or repeat."""

import os
import re
from typing import Any

import tensorflow as tf

from ...internals.locations import absolute, local_path
from ...runtimes.training.keras_callbacks import reopen_csv


class CsvFile:
    """A CSVLogger's file. Create it before the logger's `on_train_begin`, which may empty the file."""

    def __init__(self, logger: Any) -> None:
        self._logger, self._path = logger, str(logger.filename)
        self._at_first = self.read()
        self._writes_header = logger.append_header

    def read(self) -> str | None:
        """None if there is no file, or if it is a pipe or a terminal."""
        if not self._is_rewritable() or not tf.io.gfile.exists(self._path):
            return None
        with tf.io.gfile.GFile(self._path, "rb") as file:
            return str(file.read().decode(errors="surrogateescape"))

    def put_back(self) -> None:
        """For a fit that is refused."""
        if self._at_first is not None:
            self._rewrite(self._at_first)

    def resume(self, stored: str | None, epoch: int) -> None:
        """Go on after the `stored` text, which an old backup lacks, with the row of `epoch`."""
        if not self._is_rewritable():
            return
        found = self._at_first or ""
        # The killed run may have written this epoch's row, or a part of it.
        finished = re.sub(rf"(?m)^(?:{epoch}{re.escape(self._logger.sep)}.*\n|.+)\Z", "", found)
        if stored is None:
            text = finished
        elif self._logger.append and not stored.startswith(finished):
            # Another fit has added its rows since, or the killed run its header.
            text = found if stored else finished
        else:
            text = stored
        self._rewrite(text)
        reopen_csv(self._logger, has_header=bool(text))

    def release(self) -> None:
        """The logger's next fit starts a file of its own."""
        self._logger.append_header = self._writes_header

    def _rewrite(self, text: str) -> None:
        if getattr(self._logger, "csv_file", None) is not None:
            self._logger.csv_file.close()
        if text != (self.read() or ""):
            with tf.io.gfile.GFile(self._path, "wb") as file:
                file.write(text.encode(errors="surrogateescape"))

    def _is_rewritable(self) -> bool:
        path = local_path(absolute(self._path))
        if path is None:
            return True
        return not re.match("/dev/(std|fd/)", path) and (os.path.isfile(path) or not os.path.exists(path))
