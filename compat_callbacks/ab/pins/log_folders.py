"""Moves whatever a script logs into the side's own folder.

The folders are named in the order of their first use, since scripts often put the time in the name.
"""

import atexit
import functools
import os
from pathlib import Path
from typing import Any

from ...internals.patching import when_imported, wrap
from ...summaries.dialects import V2
from ..plan import OWN_LOGS
from .places import in_every_keras, when_tensorflow_has

_PACKAGE = __name__.partition(".")[0]


class _Folders:
    def __init__(self, root: str) -> None:
        self._root = Path(root)
        self._moved: dict[Path, Path] = {}
        self._created: list[Path] = []
        self._pid = os.getpid()
        atexit.register(self._remove_unused)

    def place_of(self, folder: Any) -> Any:
        if not isinstance(folder, str | bytes | os.PathLike):
            return folder
        path = Path(os.path.abspath(os.fsdecode(folder)))
        if path.is_relative_to(self._root):
            return folder
        if "://" not in os.fsdecode(folder):
            # Scripts save other files in a log folder, and count on the writer to have made it.
            self._created += [part for part in (path, *path.parents) if not part.exists()]
            path.mkdir(parents=True, exist_ok=True)
        top = next((known for known in self._moved if path.is_relative_to(known)), None)
        if top is None:
            top = path.parent if path.name in (V2.train_run, V2.validation_run) else path
            self._moved[top] = self._root / (
                f"{OWN_LOGS}_{len(self._moved) + 1}" if self._moved else OWN_LOGS
            )
        return str(self._moved[top] / path.relative_to(top))

    def _remove_unused(self) -> None:
        for path in sorted(self._created, reverse=True) if os.getpid() == self._pid else ():
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()


def redirect(root: str) -> None:
    folders = _Folders(root)

    def open_writer(original: Any, *args: Any, **kwargs: Any) -> Any:
        if args:
            return original(folders.place_of(args[0]), *args[1:], **kwargs)
        return original(
            **{key: folders.place_of(value) if key == "logdir" else value for key, value in kwargs.items()}
        )

    def init_writer(original: Any, writer: Any, *args: Any, **kwargs: Any) -> None:
        open_writer(functools.partial(original, writer), *args, **kwargs)

    def set_model(original: Any, callback: Any, model: Any) -> None:
        callback.log_dir = folders.place_of(callback.log_dir)
        original(callback, model)

    when_imported("tensorflow", lambda tf: wrap(tf.compat.v1.summary.FileWriter, "__init__", init_writer))
    when_tensorflow_has("summary", lambda m: wrap(m, "create_file_writer", open_writer), also_in_v1=False)
    # This one is behind `tf.contrib.summary`.
    when_imported(
        "tensorflow.python.ops.summary_ops_v2", lambda m: wrap(m, "create_file_writer", open_writer)
    )
    when_imported(
        in_every_keras("callbacks", "callbacks_v1"), lambda m: wrap(m.TensorBoard, "set_model", set_model)
    )
    when_imported(f"{_PACKAGE}.summaries.writer", lambda m: wrap(m.EventWriter, "__init__", init_writer))
    when_imported(
        f"{_PACKAGE}.callbacks.tensorboard_base", lambda m: wrap(m.TensorBoardBase, "set_model", set_model)
    )
