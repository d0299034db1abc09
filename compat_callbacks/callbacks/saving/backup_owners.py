"""Tells apart the fits that share a backup folder, such as a loop's folds, also after a restart."""

import collections
import dataclasses
import weakref
from collections.abc import Mapping

from ...internals.locations import absolute
from ...runtimes import Runtime
from ...runtimes.training.fingerprints import data_fingerprint, model_fingerprint


@dataclasses.dataclass(frozen=True)
class Owner:
    """The fit that a backup belongs to. docs/backup.md describes the fields."""

    model: str
    data: str | None
    repeat: int
    is_first: bool = dataclasses.field(compare=False)


@dataclasses.dataclass(frozen=True)
class _Fit:
    owner: Owner
    runtime: "weakref.ref[Runtime]"
    epochs: int


@dataclasses.dataclass
class _History:
    """What this process has done in one folder. Finished fits are grouped by model and data."""

    begun: set[Owner] = dataclasses.field(default_factory=set)
    finished: dict[tuple[str, str | None], list[_Fit]] = dataclasses.field(default_factory=dict)


_histories: dict[str, _History] = collections.defaultdict(_History)


class Turn:
    """One fit's use of a folder, whose backups have these `owners` by slot. Format 1 names no owner.

    A fit that never finished is taken to be tried again by the next one like it.
    """

    def __init__(
        self, folder: str, owners: Mapping[int, Owner | None], runtime: Runtime, epochs: int
    ) -> None:
        self._history, self._owners = _histories[absolute(folder).rstrip("/")], owners
        model, data = model_fingerprint(runtime), data_fingerprint(runtime)
        is_first = not any(self._history.finished.values())
        self._alike = self._history.finished.setdefault((model, data), [])
        self._takes_finished = False
        if self._alike and (last := self._alike[-1]).owner in owners.values():
            # A kept backup is there to go on from. But with data that we cannot see, this is the next fold.
            looks_like_next = last.runtime() is not runtime and epochs <= last.epochs
            if data is not None or not looks_like_next:
                self._alike.pop()
                self._takes_finished = looks_like_next
        self.owner = Owner(model, data, len(self._alike), is_first)
        self._fit = _Fit(self.owner, weakref.ref(runtime), epochs)
        own = [slot for slot, owner in owners.items() if owner == self.owner]
        possible = [slot for slot, owner in owners.items() if owner is None or self._may_be(owner)]
        # The backup to resume from.
        self.slot = next(iter(own + possible), None)

    def doubt(self) -> str | None:
        """What the user should know about the choice of a backup."""
        if self.slot is None:
            finished = {fit.owner for fits in self._history.finished.values() for fit in fits}
            if set(self._owners.values()) <= finished:
                return None
            return (
                "this fit starts afresh. The folder holds the backup of another fit: one with other data, "
                "another model, or another place in the script. It is kept for that fit."
            )
        owner = self._owners[self.slot]
        advice = "If this is a new fit, stop, and give it a backup_dir of its own."
        if owner is not None and owner != self.owner:
            change = "on other data" if owner.data != self.owner.data else "with other settings"
            return f"this fit resumes from the backup of a first fit that trained {change}. {advice}"
        if self._takes_finished:
            return f"this fit gets the kept backup of a finished one with the same model and data. {advice}"
        return None

    def begin(self) -> None:
        self._history.begun.add(self.owner)

    def finish(self) -> None:
        self._alike.append(self._fit)

    def _may_be(self, owner: Owner) -> bool:
        """A script with one fit may split its data anew in each run, or have been edited."""
        # In this very process, other data means that a loop has caught an error and gone on.
        has_moved_on = owner in self._history.begun and owner.data != self.owner.data
        return owner.is_first and self.owner.is_first and not has_moved_on
