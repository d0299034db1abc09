"""`migrate --undo` and `migrate --accept`, which end a draft without a proof."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import BadInputError
from ...old_apis.idioms import last_with_rules
from ...sources.imports import shown
from ..project.files import is_within
from ..project.merging import taken_back
from ..project.writing import Change, content_of
from .converted import converted_models
from .git import digest
from .records import Record
from .stores import Stores, has_digest

_LOADS = re.compile(rb"\bkept\w*\.load_model\b")


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    needs_attention: bool = False


def undo(paths: Sequence[Path]) -> Plan:
    """Take back all that is unproved in the paths, or else the last write."""
    stores, plan = Stores(paths), Plan()
    records = [
        record for record in stores.records if any(is_within(path, paths) for path in record.rewritten)
    ]
    if not records:
        raise BadInputError("there is nothing to undo: `migrate` has kept no old text of these paths")
    series = {
        record.series
        for record in records
        for path, found in record.open.items()
        if found.state == "unproved" and is_within(path, paths)
    } or {records[-1].series}
    rewrites: dict[Path, list[tuple[bytes, bytes]]] = {}
    with_models = set[Path]()
    for record in records:
        # A later write of a file lies on top of the earlier one, and has to go first.
        chosen = [path for path in record.rewritten if record.series in series or path in rewrites]
        for path in (path for path in chosen if is_within(path, paths)):
            before, after = (_text(stores, name, record, path) for name in record.rewritten.pop(path))
            rewrites.setdefault(path, []).append((before, after))
            record.open.pop(path, None)
            if (
                last_with_rules(record.step) == "keras3"
                and _LOADS.search(after)
                and not _LOADS.search(before)
            ):
                with_models.add(record.store.parent)
    for path, texts in sorted(rewrites.items()):
        _restore(path, texts, plan)
    # Scripts that were migrated later, or that lie elsewhere, may read the same file.
    plan.remarks += (
        f"{shown(new)}: stays, for any other script that loads {old.name} on Keras 3. "
        "The old text does not need it, and `convert` can make it again."
        for new, old in sorted({pair for folder in with_models for pair in converted_models(folder)})
    )
    if others := {path for record in records if record.series in series for path in record.rewritten}:
        names = ", ".join(str(shown(path)) for path in sorted(others))
        plan.remarks.append(f"These were written together with them, and stay migrated: {names}.")
    plan.changes += stores.changes()
    return plan


def _text(stores: Stores, name: str, record: Record, path: Path) -> bytes:
    if (text := stores.text(name, record)) is None:
        raise BadInputError(f"a text of {shown(path)} is missing from {shown(record.store)}, or damaged")
    return text


def _restore(path: Path, rewrites: list[tuple[bytes, bytes]], plan: Plan) -> None:
    current, old = content_of(path), rewrites[0][0]
    if not old:
        _remove(path, current, rewrites[-1][1], plan)
        return
    if current in (None, old):
        plan.changes.append(Change(path, current, old))
        plan.remarks.append(f"{shown(path)}: has its old text again{'' if current else ', as it was gone'}.")
        return
    merged = taken_back(path, rewrites, current)
    for target, content in merged.files(path).items():
        plan.changes.append(Change(target, current if target == path else None, content))
    edits = ", with your later edits" * (merged.content != old)
    remark = merged.remark if merged.has_conflicts else f"has its old text again{edits}."
    plan.remarks.append(f"{shown(path)}: {remark}")
    plan.needs_attention |= merged.has_conflicts


def _remove(path: Path, current: bytes | None, written: bytes, plan: Plan) -> None:
    """A file that `migrate` made."""
    if current is None or has_digest(current, digest(written)):
        plan.changes.append(Change(path, current, None))
        plan.remarks.append(f"{shown(path)}: is gone again.")
    else:
        plan.remarks.append(f"{shown(path)}: stays, since you have edited it. The old text does not need it.")


def accept(paths: Sequence[Path]) -> Plan:
    """Take the user's word for the files. They can still be undone."""
    stores, accepted = Stores(paths), set[Path]()
    for record in stores.records:
        for path in [path for path in record.open if is_within(path, paths)]:
            del record.open[path]
            accepted.add(path)
    if not accepted:
        raise BadInputError("there is nothing to accept: no file in these paths waits for a proof")
    remarks = [f"{shown(path)}: accepted as it is, without a proof." for path in sorted(accepted)]
    return Plan(stores.changes(), remarks)
