"""Groups a log's folders into training runs: a v2 callback's `train` and `validation` are one run."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...summaries.dialects import STANDALONE, V1, V2, Dialect
from .logs import Series, load_folder
from .meaning import Meaning, meaning_of
from .projector import projector_series


@dataclass(frozen=True, eq=False)
class Entry:
    """A series with its meaning. A plain FileWriter's tags follow the same rules as Keras 2.2.4's."""

    series: Series
    meaning: Meaning
    dialect: Dialect


@dataclass
class Run:
    name: str
    entries: list[Entry] = field(default_factory=list)


def load_runs(
    root: Path, files: Mapping[str, list[Path]], notes: list[str], advance: Callable[[int], Any]
) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    for folder, paths in files.items():
        found = load_folder(folder, paths, notes, advance)
        parent, _, last = folder.rpartition("/")
        name = parent if last in (V2.train_run, V2.validation_run) else folder
        entries = runs.setdefault(name, Run(name)).entries
        has_graph = any(entry.series.kind == "graph" for entry in entries)
        found = [series for series in found if not (has_graph and series.kind == "graph")]
        entries += _interpret(found, last or Path(os.path.abspath(paths[0])).parent.name, bool(folder))
    if root.is_dir():
        for run in runs.values():
            run.entries += _interpret(projector_series(root, run.name), "", False)
    return {name: run for name, run in runs.items() if run.entries}


def _interpret(found: list[Series], folder_name: str, is_subfolder: bool) -> list[Entry]:
    tags = {series.tag for series in found}
    dialect = _dialect(found, folder_name)
    in_validation_run = folder_name == V2.validation_run and (is_subfolder or dialect is V2)
    return [
        Entry(
            series,
            meaning_of(
                series.tag,
                series.kind,
                is_tensor=series.is_tensor,
                in_validation_run=in_validation_run,
                image_index=series.image_index,
                run_tags=tags,
            ),
            dialect,
        )
        for series in found
    ]


def _dialect(found: list[Series], folder_name: str) -> Dialect:
    scalars = [series for series in found if series.kind == "scalar"]
    if epochs := [series for series in scalars if series.tag.startswith(V1.epoch_prefix)]:
        return V2 if epochs[0].is_tensor else V1
    if batches := [series for series in scalars if series.tag == V1.batch_tag("loss")]:
        return V2 if batches[0].is_tensor and folder_name in (V2.train_run, V2.validation_run) else V1
    return STANDALONE


def run_name(typed: str) -> str:
    """Users write "." for the run at the top of a log."""
    return "" if typed == "." else typed


def pair_runs(
    a: Mapping[str, Run], b: Mapping[str, Run], mapping: Mapping[str, str]
) -> list[tuple[Run, Run]]:
    """Pair runs by name. A run without a partner gets an empty one."""
    named = {run_name(in_a): run_name(in_b) for in_a, in_b in mapping.items()}
    partners = {name: named[name] for name in a if named.get(name) in b}
    partners |= {name: name for name in a.keys() & b.keys() - partners.keys() - set(partners.values())}
    if not partners:
        # Each log often sits in a folder of its own that is named after the time.
        short_a, short_b = _without_common_folder(a), _without_common_folder(b)
        partners = {short_a[name]: short_b[name] for name in short_a.keys() & short_b.keys()}
    pairs = [(run, b[partners[name]] if name in partners else Run(name)) for name, run in a.items()]
    return pairs + [(Run(name), run) for name, run in b.items() if name not in partners.values()]


def _without_common_folder(names: Iterable[str]) -> dict[str, str]:
    common = posixpath.commonpath(list(names) or [""])
    return {name.removeprefix(common).lstrip("/"): name for name in names}
