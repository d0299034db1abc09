"""Tells apart the fits that share a backup folder, such as a loop's folds, also after a restart."""

import collections
import dataclasses
import os
from collections.abc import Mapping

from ...internals.locations import local_path
from ...runtimes import Runtime
from ...runtimes.training.fingerprints import data_fingerprint, details_of_fit, model_fingerprint


@dataclasses.dataclass(frozen=True)
class Owner:
    """The fit that a backup belongs to. docs/backup.md describes the fields."""

    model: str
    data: str | None
    repeat: int
    position: int | None = dataclasses.field(compare=False)
    details: dict[str, str] = dataclasses.field(compare=False)


@dataclasses.dataclass
class _History:
    """What this process has done in one folder."""

    begun: set[Owner] = dataclasses.field(default_factory=set)
    finished: list[Owner] = dataclasses.field(default_factory=list)
    # The slots that finished fits have used last.
    spent: set[int] = dataclasses.field(default_factory=set)


_histories: dict[str, _History] = collections.defaultdict(_History)
_CHANGES = {
    "data": "other training data",
    "dataset": "other training data",
    "weighting": "other sample or class weights",
    "validation": "other validation data",
    "length": "another number of batches in an epoch",
    "loss": "another loss",
    "model": "another learning rate, dropout rate or layer size",
}


class Turn:
    """One fit's use of a folder, whose backups have these `owners` by slot. Format 1 names no owner.

    A fit that never finished is taken to be tried again by the next one like it.
    """

    def __init__(
        self,
        folder: str,
        owners: Mapping[int, Owner | None],
        runtime: Runtime,
        epoch_length: int | None,
        accepts_changes: bool,
    ) -> None:
        path = local_path(folder)
        self._history = history = _histories[folder.rstrip("/") if path is None else os.path.realpath(path)]
        self._owners = {slot: owner for slot, owner in owners.items() if slot not in history.spent}
        model, data = model_fingerprint(runtime), data_fingerprint(runtime)
        repeat = sum((each.model, each.data) == (model, data) for each in history.finished)
        self.owner = Owner(model, data, repeat, len(history.finished), details_of_fit(runtime, epoch_length))
        own = [slot for slot, owner in self._owners.items() if owner == self.owner]
        possible = [slot for slot, owner in self._owners.items() if self._may_be(owner, accepts_changes)]
        # The backup to resume from, and how its fit visibly differed from this one.
        self.slot = next(iter(own + possible), None)
        self.changes = [] if self.slot is None else self._changes_since(self._owners[self.slot])

    def doubt(self) -> str | None:
        """What the user should know about the choice of a backup."""
        if self.slot is not None or not self._owners:
            return None
        return (
            "this fit starts afresh. The folder holds the backup of another fit: one with other data, "
            "another model, or another place in the script. It is kept for that fit."
        )

    def begin(self, slot: int) -> None:
        self._history.begun.add(self.owner)
        self._history.spent.discard(slot)

    def finish(self, slot: int, is_kept: bool) -> None:
        self._history.finished.append(self.owner)
        if is_kept:
            self._history.spent.add(slot)

    def _may_be(self, owner: Owner | None, accepts_changes: bool) -> bool:
        """A script may split its data anew in each run, or have been edited."""
        if owner is None:
            return True
        if accepts_changes:
            return owner.position == self.owner.position
        # In this very process, other data means that a loop has caught an error and gone on.
        has_moved_on = owner in self._history.begun and owner.data != self.owner.data
        return owner.position == self.owner.position == 0 and not has_moved_on

    def _changes_since(self, owner: Owner | None) -> list[str]:
        if owner is None:
            return []
        old, new = ({"data": each.data, "model": each.model, **each.details} for each in (owner, self.owner))
        changed = [key for key in _CHANGES if key in old and key in new and old[key] != new[key]]
        return list(dict.fromkeys(_CHANGES[key] for key in changed))
