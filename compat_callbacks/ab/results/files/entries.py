"""The ledger's entries for files."""

import csv
import dataclasses
import filecmp
import os
from collections.abc import Callable, Iterator
from typing import Any

from ....compare.facts import EntryStatus, LedgerEntry
from ....compare.judging.outcome import counted
from ....compare.settings import Settings
from ....recording.results import figures
from ....stored import graphs
from ....stored.contents import Model, Picture, Text, Unread
from ....stored.reading import opened
from ...judging.record import Record
from . import layers, models
from .contents import Contents
from .listing import Listing, Saved
from .outcome import DiffersError, NotComparedError
from .pairing import Pairing

_ELSEWHERE = "elsewhere"
_LARGEST_FIGURE = 64 << 20


def file_entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    if not b.gave_up:  # both sides were ended then
        yield from sorted(_Files(a, b, settings).entries(), key=lambda entry: entry.name)


class _Files:
    def __init__(self, a: Record, b: Record, settings: Settings) -> None:
        self._sides, self._settings = (a, b), settings
        self._a, self._b = Listing(a.plan), Listing(b.plan)
        self._contents = Contents(a, b, settings)

    def entries(self) -> Iterator[LedgerEntry]:
        pairs = list(Pairing(self._a.saved, self._b.saved, self._settings).pairs(self._hold_the_same))
        for a, b in pairs:
            if a and b:
                yield from self._paired(a, b)
            elif (lone := a or b) and not _needs_no_partner(lone, self._a if a else self._b):
                entry = self._one_sided(
                    lone.name, "saves this model" if lone.format else "writes it", bool(a)
                )
                yield dataclasses.replace(entry, line_a=a.line if a else None, line_b=b.line if b else None)
        # A file that the other side writes has its entry already.
        for name in (self._a.deleted - self._b.written) | (self._b.deleted - self._a.written):
            if name in self._a.deleted & self._b.deleted:
                yield LedgerEntry("files", name, "matched", "both sides delete it")
            else:
                yield self._one_sided(name, "deletes it", name in self._a.deleted)
        if self._sides[0].plan.in_place:
            detail = "with --in-place, only the files in the working folder are watched"
            yield LedgerEntry("files", _ELSEWHERE, "not compared", detail)

    def _one_sided(self, name: str, action: str, is_in_a: bool) -> LedgerEntry:
        doer, other = self._sides if is_in_a else self._sides[::-1]
        detail = f"only {doer.name} {action}"
        if other.cuts:
            return LedgerEntry(
                "files", name, "not compared", f"{detail}, but a limit ended {other.name} early"
            )
        if other.plan.in_place and is_in_a:
            return LedgerEntry("files", name, "not compared", f"{detail}, but B found what A had left")
        return LedgerEntry("files", name, "differs", detail)

    def _hold_the_same(self, a: Saved, b: Saved) -> bool:
        with opened(a.content) as x, opened(b.content) as y:
            return _outcome(lambda: models.compare_weights(x, y, self._contents.leeway))[0] == "matched"

    def _paired(self, a: Saved, b: Saved) -> Iterator[LedgerEntry]:
        for entry in self._compared(a, b):
            detail = entry.detail if a.name == b.name else f"against B's {b.name}: {entry.detail}"
            if entry.status == "differs" and (excuse := self._excuse(a, b)):
                entry, detail = dataclasses.replace(entry, status="not compared"), f"{excuse}, and {detail}"
            yield dataclasses.replace(entry, detail=detail, line_a=a.line, line_b=b.line)

    def _excuse(self, a: Saved, b: Saved) -> str | None:
        cut = [side.name for side in self._sides if side.cuts]
        if len(cut) == 1:
            return f"a limit ended only {cut[0]} early"
        if self._sides[0].plan.in_place and b.content.stat().st_size > a.content.stat().st_size:
            with a.content.open("rb") as x, b.content.open("rb") as y:
                if all(block == y.read(len(block)) for block in iter(lambda: x.read(1 << 20), b"")):
                    return "B added to what A had left"
        return None

    def _compared(self, a: Saved, b: Saved) -> Iterator[LedgerEntry]:
        # A checkpoint's index has a checksum of each variable, but a SavedModel's graph has none.
        if a.content.name != graphs.SAVED_MODEL and filecmp.cmp(a.content, b.content, shallow=False):
            yield LedgerEntry("files", a.name, "matched", "the same bytes")
            return
        notes = [
            figures.note_of(side.plan, file.content.read_bytes())
            for side, file in zip(self._sides, (a, b), strict=True)
            if any(side.plan.file("").glob("figure-*")) and file.content.stat().st_size <= _LARGEST_FIGURE
        ]
        is_figure = len(notes) == 2 and all(note.exists() for note in notes)
        first, second = notes if is_figure else (a.content, b.content)
        with opened(first) as x, opened(second) as y:
            if is_figure:
                yield LedgerEntry("files", a.name, *_outcome(lambda: self._figures(x, y)))
            elif isinstance(x, Model) and isinstance(y, Model):
                yield from self._models(a.name, x, y)
            else:
                # Only one of two printed lists may happen to be JSON.
                if {type(x), type(y)} in ({Text, list}, {Text, dict}):
                    x, y = Text(a.content), Text(b.content)
                yield LedgerEntry("files", a.name, *_outcome(lambda: self._others(x, y)))

    def _others(self, a: Any, b: Any) -> str:
        self._contents.compare(a, b)
        return {Text: "its words and numbers", Picture: "its pixels"}.get(type(a), "its values")

    def _figures(self, a: Any, b: Any) -> str:
        for note in (a, b):
            if isinstance(note, Unread) or figures.ERROR in note:
                reason = note.reason if isinstance(note, Unread) else note[figures.ERROR]
                raise NotComparedError(f"what the figure shows could not be read: {reason}")
        self._contents.compare(a[figures.DRAWN], b[figures.DRAWN])
        try:
            self._contents.compare(a[figures.SHAPES], b[figures.SHAPES])
        except DiffersError as error:
            if a[figures.VERSION] != b[figures.VERSION]:
                raise NotComparedError("two releases of matplotlib drew its shapes or contours") from error
            raise DiffersError(f"its shapes differ {error}") from error
        return "what is drawn in the figure"

    def _models(self, name: str, a: Model, b: Model) -> Iterator[LedgerEntry]:
        count = 1

        def compare() -> str:
            nonlocal count
            count = models.compare_weights(a, b, self._contents.leeway)
            parts = [counted(count, "weight")] * (a.format != "description")
            if a.description and b.description:
                layers.compare_layers(a.description, b.description)
                parts.append("the kinds of layers")
            formats = f", from A's {a.format} and B's {b.format}" * (a.format != b.format)
            return " and ".join(parts) + formats

        status, detail = _outcome(compare)
        yield LedgerEntry("files", name, status, detail, count or 1)
        if status == "matched":
            status, detail = _outcome(lambda: models.compare_optimizers(a, b))
            if detail:
                yield LedgerEntry("files", f"{name}:optimizer", status, detail)


def _outcome(compare: Callable[[], Any]) -> tuple[EntryStatus, str]:
    try:
        return "matched", compare()
    except DiffersError as error:
        return "differs", str(error)
    except NotComparedError as error:
        return "not compared", str(error)
    except (OSError, RecursionError, csv.Error) as error:  # large parts are only read now
        return "not compared", f"it cannot be read ({error})"


def _needs_no_partner(file: Saved, own: Listing) -> bool:
    if file.model_dir:
        newest = next(other for other in reversed(own.saved) if other.model_dir == file.model_dir)
        return file.is_temporary or file is not newest
    is_there = os.path.isfile(file.path) and file.may_be_only_read
    return is_there and filecmp.cmp(file.path, file.content, shallow=False)
