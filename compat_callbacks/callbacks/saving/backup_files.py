"""A backup on disk: a TensorFlow checkpoint, and a manifest that names it. docs/backup.md has the format.

A save writes a new checkpoint and then renames a new manifest into place, so a kill leaves a whole backup.
"""

import contextlib
import dataclasses
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ...summaries.writer import STORAGE_ERRORS
from . import model_files
from .backup_owners import Owner
from .callback_states import CallbackState
from .plain_values import decoded
from .weight_checkpoints import create_folder

FORMAT_VERSION = 3
_STEM = "compat_callbacks_backup"
_OURS = re.compile(
    rf"{_STEM}(?:_(?P<slot>[2-9]|[1-9]\d+))?"
    r"(?:(?P<manifest>\.json)|\.json\.partial|-\d+\.(?:index|data-00000-of-00001)(?:\.tempstate\d+)?"
    r"|-[0-9a-f]{16}\.copy(?:\.partial)?)"
)


@dataclasses.dataclass
class Backup:
    # The epoch to go on with, and the number of its batches that are done.
    epoch: int
    batch: int
    steps: int
    steps_per_execution: int
    logs: dict[str, float]
    outline: dict[str, list[str]]
    values: dict[str, list[np.ndarray]]
    callbacks: list[CallbackState]
    # How the loop has shuffled its arrays so far, encoded.
    order: Any
    stopped: bool


def slots_in(folder: str, whole: bool = True) -> list[int]:
    """Each fit's backup has a numbered slot. Without `whole`, leftovers of a save count too."""
    names = tf.io.gfile.listdir(folder) if tf.io.gfile.isdir(folder) else []
    matches = filter(None, map(_OURS.fullmatch, names))
    return sorted({_slot_of(match) for match in matches if match["manifest"] or not whole})


def _slot_of(match: re.Match[str]) -> int:
    return int(match["slot"] or 1)


class BackupFiles:
    """One slot."""

    def __init__(self, folder: str, slot: int = 1, created_folder: bool = False) -> None:
        self._folder, self.slot = folder, slot
        self._stem = _STEM if slot == 1 else f"{_STEM}_{slot}"
        self._manifest = f"{self._stem}.json"
        self._number = 0
        self.created_folder = created_folder

    def prepare(self) -> None:
        self.created_folder |= not tf.io.gfile.exists(self._folder)
        create_folder(self._folder, "backup_dir")

    def read_owner(self) -> Owner | None:
        """None for format 1. Raises ValueError for a backup that is damaged, or too new."""
        manifest = self._read_manifest()
        with self._damage_explained():
            return Owner(**manifest["owner"]) if "owner" in manifest else None

    def read(self) -> Backup:
        manifest = self._read_manifest()
        with self._damage_explained():
            fields = {field.name: manifest[field.name] for field in dataclasses.fields(Backup)}
            fields["values"] = self._read_checkpoint(manifest["values"])
            fields["callbacks"] = [CallbackState(**state) for state in manifest["callbacks"]]
            backup = Backup(**fields)
            # Damage must show before anything is restored.
            encoded = [[*state.attributes.values(), *state.own] for state in backup.callbacks]
            decoded([*encoded, backup.order], backup.values.get("arrays", []))
            for ending, checksum in (part for state in backup.callbacks for part in state.best_file.items()):
                if (
                    not model_files.is_ending(ending)
                    or model_files.checksum(self.copy_of(checksum)) != checksum
                ):
                    raise ValueError("the copy of a best model is not the one that was saved")
            return backup

    def copy_of(self, checksum: str) -> str:
        """Where the backup holds the file that has this checksum."""
        return self._path(f"{self._stem}-{checksum}.copy")

    def _read_manifest(self) -> dict[str, Any]:
        with self._damage_explained():
            with tf.io.gfile.GFile(self._path(self._manifest)) as file:
                manifest = json.load(file)
            is_newer = manifest["format_version"] > FORMAT_VERSION
        if is_newer:
            raise self.refusal(
                f"it has format version {manifest['format_version']}, and this release of compat_callbacks "
                f"reads up to version {FORMAT_VERSION}; upgrade compat-callbacks to resume from it"
            )
        with self._damage_explained():
            self._number, self.created_folder = int(manifest["checkpoint"]), manifest["created_folder"]
            return _in_todays_format(manifest)

    def write(self, backup: Backup, owner: Owner, files: Mapping[str, str]) -> None:
        """`files` are those to hold a copy of, by checksum."""
        self.prepare()
        copies = {self.copy_of(checksum): source for checksum, source in files.items()}
        for copy, source in copies.items():
            if not tf.io.gfile.exists(copy):
                tf.io.gfile.copy(source, f"{copy}.partial", overwrite=True)
                tf.io.gfile.rename(f"{copy}.partial", copy)
        number = self._number + 1
        groups = backup.values.items()
        _write_checkpoint(
            self._path(f"{self._stem}-{number}"),
            {f"{group}/{index}": value for group, values in groups for index, value in enumerate(values)},
        )
        manifest = {
            "format_version": FORMAT_VERSION,
            "checkpoint": number,
            "created_folder": self.created_folder,
            "owner": vars(owner),
            **vars(backup),
            "callbacks": [vars(state) for state in backup.callbacks],
            "values": {group: len(values) for group, values in groups},
        }
        self._write_manifest(manifest)
        self._number = number
        for name in self._own_files():
            is_current = name.startswith(f"{self._stem}-{number}.") or self._path(name) in copies
            if name != self._manifest and not is_current:
                tf.io.gfile.remove(self._path(name))

    def lift_stop(self) -> None:
        self._write_manifest({**self._read_manifest(), "stopped": False})

    def _write_manifest(self, manifest: Mapping[str, Any]) -> None:
        partial = self._path(f"{self._manifest}.partial")
        with tf.io.gfile.GFile(partial, "w") as file:
            file.write(json.dumps(manifest) + "\n")
        tf.io.gfile.rename(partial, self._path(self._manifest), overwrite=True)

    def delete(self) -> None:
        if not tf.io.gfile.isdir(self._folder):
            return
        # The manifest goes first, so that a kill leaves none that names a missing checkpoint.
        for name in sorted(self._own_files(), key=lambda name: name != self._manifest):
            tf.io.gfile.remove(self._path(name))
        if self.created_folder and not tf.io.gfile.listdir(self._folder):
            tf.io.gfile.rmtree(self._folder)
        self.created_folder = False

    def refusal(self, reason: str, advice: str = "") -> ValueError:
        return ValueError(
            f"Cannot resume from the backup in {self._folder!r}: {reason}. The backup is kept. {advice}"
            "To start afresh, use another backup_dir or call delete_backup()."
        )

    def _read_checkpoint(self, counts: Mapping[str, int]) -> dict[str, list[np.ndarray]]:
        stem = f"{self._stem}-{self._number}"
        with contextlib.ExitStack() as stack:
            folder = self._folder
            if re.search(r"[][*?]", folder):
                # TensorFlow's reader takes the path for a pattern.
                folder = stack.enter_context(tempfile.TemporaryDirectory())
                for name in self._own_files():
                    tf.io.gfile.copy(self._path(name), os.path.join(folder, name))
            reader = tf.compat.v1.train.NewCheckpointReader(tf.io.gfile.join(folder, stem))
            return {
                group: [np.asarray(reader.get_tensor(f"{group}/{index}")) for index in range(count)]
                for group, count in counts.items()
            }

    @contextlib.contextmanager
    def _damage_explained(self) -> Iterator[None]:
        try:
            yield
        except (*STORAGE_ERRORS, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise self.refusal(f"it is damaged or unreadable ({type(error).__name__}: {error})") from error

    def _own_files(self) -> list[str]:
        matches = filter(None, map(_OURS.fullmatch, tf.io.gfile.listdir(self._folder)))
        return [match[0] for match in matches if _slot_of(match) == self.slot]

    def _path(self, name: str) -> str:
        return tf.io.gfile.join(self._folder, name)


def _in_todays_format(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] >= 3:
        return manifest
    best = manifest["extras"].get("best_val_loss")
    callbacks = [] if best is None else [{"kind": "BestCheckpoint", "attributes": {"best_loss": best}}]
    if "owner" in manifest:
        owner = manifest["owner"]
        owner.update(position=0 if owner.pop("is_first") else None, details={})
    return {**manifest, "callbacks": callbacks, "order": None, "stopped": False}


def _write_checkpoint(prefix: str, arrays: Mapping[str, np.ndarray]) -> None:
    # Graph mode cannot save arrays without adding to a graph, and a graph never shrinks.
    with tf.__internal__.eager_context.eager_mode(), tf.device("/cpu:0"):
        tensors = [tf.constant(array) for array in arrays.values()]
        tf.raw_ops.SaveV2(
            prefix=prefix, tensor_names=list(arrays), shape_and_slices=[""] * len(arrays), tensors=tensors
        )
