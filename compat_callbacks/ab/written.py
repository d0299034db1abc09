"""What a side wrote: lists its files, finds its TensorBoard logs, and keeps its files for --keep."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..recording.plan import Plan
from ..summaries.dialects import V1, V2
from ..trials import changes
from ..trials.guarding import leave_only_what_was_written
from ..trials.scratch import Scratch
from .judging.record import Record

LOGS, _CHANGES = "logs", "changes"
RELAY = "compat-callbacks-"


def event_files(folder: str | Path) -> set[Path]:
    return {
        Path(parent, name) for parent, _, names in os.walk(folder) for name in names if "tfevents" in name
    }


def before_run(plan: Plan) -> changes.Stamps:
    return changes.stamps(plan.folder) if plan.in_place else {}


def gather(plan: Plan, scratch: Scratch, earlier: changes.Stamps) -> None:
    if plan.in_place:
        found = changes.in_place(plan.folder, earlier, scratch)
    else:
        found = changes.in_view(scratch, began_ns=plan.file("plan").stat().st_mtime_ns)
        leave_only_what_was_written(scratch)
    # The copy of a large file that was only read is gone now.
    found = {path: content for path, content in found.items() if not content or os.path.exists(content)}
    plan.file(_CHANGES).write_text(json.dumps(found))
    _gather_logs(plan, scratch, earlier)


def changes_of(plan: Plan) -> changes.Changes:
    return json.loads(plan.file(_CHANGES).read_text())


def _gather_logs(plan: Plan, scratch: Scratch, earlier: changes.Stamps) -> None:
    """Log folders are named in the order of their first use, since scripts often put the time in the name."""
    if plan.in_place:
        files = event_files(plan.folder).difference(map(Path, earlier))
    else:
        # Our writer's relay holds events that it has passed on.
        files = {file for file in event_files(scratch.root) if not file.parent.name.startswith(RELAY)}
    for number, top in enumerate(_top_folders(files), start=1):
        target = plan.file(LOGS) / (LOGS if number == 1 else f"{LOGS}_{number}")
        if not plan.in_place:
            shutil.copytree(top, target, copy_function=os.link)
            continue
        for file in (file for file in files if file.is_relative_to(top)):
            (target / file.parent.relative_to(top)).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target / file.relative_to(top))


def _top_folders(files: Iterable[Path]) -> list[Path]:
    def opening(file: Path) -> tuple[str, Path]:
        return file.name.partition("tfevents.")[2].partition(".")[0], file

    folders = [file.parent for file in sorted(files, key=opening)]
    tops = [f.parent if f.name in (V2.train_run, V2.validation_run) else f for f in folders]
    outermost = (min((other for other in tops if top.is_relative_to(other)), key=str) for top in tops)
    return list(dict.fromkeys(outermost))


def keep(plan: Plan, scratch: Scratch, record: Record, folder: Path) -> None:
    folder = folder / plan.name
    folder.mkdir(parents=True)
    shutil.copy(plan.file("output"), folder / "output.txt")
    if plan.file(LOGS).exists():
        shutil.copytree(plan.file(LOGS), folder, dirs_exist_ok=True)
    for bytecode in list(scratch.root.rglob("__pycache__")):
        shutil.rmtree(bytecode, ignore_errors=True)
    project = scratch.root / Path(plan.folder).relative_to(Path(plan.folder).anchor)
    for source, name in ((project, "files"), (scratch.root, "elsewhere")):
        if source.exists() and any(names for _, _, names in os.walk(source)):
            shutil.move(source, folder / name)
    _write_curves(record, folder)


def _write_curves(record: Record, folder: Path) -> None:
    from ..summaries.writer import EventWriter, Summary

    for model in sorted({step.model for step in record.steps}):
        writer = EventWriter(str(folder / record.model_name(model)))
        losses = [step.losses[:1] for step in record.steps if step.model == model]
        points = [(number, V1.batch_tag("loss"), loss) for number, own in enumerate(losses) for loss in own]
        for number, epoch in enumerate(record.epochs_of(model)):
            points += [(number, V1.epoch_scalar(key)[1], value) for key, value in epoch.logs.items()]
        for number, tag, value in points:
            writer.add_summary(Summary(value=[{"tag": tag, "simple_value": value}]), number)
        writer.close()
