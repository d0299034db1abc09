"""What a side saved: its files, less the libraries' own, with the parts of one checkpoint as one."""

import glob
import json
import os
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....recording.plan import Plan
from ....recording.results.writing import WRITERS
from ....stored import graphs, hdf5
from ....stored.contents import Model
from ....stored.reading import opened
from ....summaries.dialects import EMBEDDING_CHECKPOINT, PROJECTOR_CONFIG
from ... import written

_HEAD = 1 << 20
_JUDGED_ELSEWHERE = re.compile(
    rf"tfevents[^/]*$|/{re.escape(PROJECTOR_CONFIG)}$|/{re.escape(EMBEDDING_CHECKPOINT)}[^/]*$"
    r"|/plugins/profile/|/__pycache__/"
)
_LIBRARIES_FOLDERS = ("~/.keras", "~/.cache", "~/.config/matplotlib", "~/.matplotlib", "~/.nv", "/dev/shm")
_FOLDER_VARIABLES = ("KERAS_HOME", "MPLCONFIGDIR", "XDG_CACHE_HOME", "PYTHONPYCACHEPREFIX", "TFHUB_CACHE_DIR")
# AutoGraph's modules come first.
_LIBRARIES_TEMPORARY = re.compile(
    rf"(__autograph_generated_file|tmp)\w{{8}}\.py$|{written.RELAY}|pymp-|matplotlib-|joblib_|tfhub_modules/"
)
# Without a tracer, a side gets a temporary folder of its own.
_OF_A_BEST_EFFORT = re.compile(r"/tmp\w{8}/")
_CHECKPOINT_PART = re.compile(r"\.(meta|data-\d{5}-of-\d{5})$")
_SAVED_MODELS_PARTS = ("variables/variables.index", "keras_metadata.pb", "fingerprint.pb")
_ESTIMATORS = re.compile(r"(.*/)model\.ckpt-\d+\.index")
_SQLITE = b"SQLite f"


@dataclass(frozen=True)
class Saved:
    name: str  # from the working folder, if it is in there
    path: str
    content: Path
    # An Estimator saves checkpoints unasked, and so may lack a partner. This is its model_dir.
    model_dir: str | None = None
    is_temporary: bool = False
    line: str | None = None

    @cached_property
    def format(self) -> str | None:
        """If it holds a model."""
        with self.content.open("rb") as file:
            head = file.read(512)
        is_likely = self.path.endswith((".index", ".pb", ".keras", ".json", ".yaml", ".yml"))
        if not (is_likely or head.startswith(hdf5.SIGNATURE)):
            return None
        with opened(self.content) as found:
            return found.format if isinstance(found, Model) else None

    @property
    def may_be_only_read(self) -> bool:
        """h5py and SQLite touch a data set that they open, even if nothing is written."""
        with self.content.open("rb") as file:
            return file.read(8) in (hdf5.SIGNATURE, _SQLITE) and not self.format


class Listing:
    def __init__(self, plan: Plan) -> None:
        self._folder = os.path.join(plan.folder, "")
        folders = [*_LIBRARIES_FOLDERS, *filter(None, map(os.environ.get, _FOLDER_VARIABLES))]
        real = (os.path.join(os.path.realpath(os.path.expanduser(folder)), "") for folder in folders)
        self._libraries = [folder for folder in real if folder != self._folder]
        self._changes = {p: new for p, new in written.changes_of(plan).items() if self._is_scripts(p)}
        self._writers = _writers(plan)
        self.written = {self._name(path) for path, content in self._changes.items() if content}
        self.deleted = {self._name(path) for path, content in self._changes.items() if not content}
        files = [(path, Path(content)) for path, content in self._changes.items() if content]
        files.sort(key=lambda file: file[1].stat().st_mtime_ns)
        self.saved = [self._saved(*file) for file in files if not self._is_bookkeeping(*file)]

    def _name(self, path: str) -> str:
        return path.removeprefix(self._folder)

    def _in_temporary_folder(self, path: str) -> str | None:
        if found := _OF_A_BEST_EFFORT.match(path):
            return path[found.end() :]
        top = os.path.join(os.path.realpath(tempfile.gettempdir()), "")
        is_projects = path.startswith(self._folder) and self._folder != top
        return path.removeprefix(top) if path.startswith(top) and not is_projects else None

    def _is_scripts(self, path: str) -> bool:
        caches = (folder for folder in self._libraries if path.startswith(folder))
        # A project may itself lie in a cache folder.
        if any(not (self._folder.startswith(folder) and path.startswith(self._folder)) for folder in caches):
            return False
        is_libraries = _LIBRARIES_TEMPORARY.match(self._in_temporary_folder(path) or "")
        return not (is_libraries or _JUDGED_ELSEWHERE.search(path))

    def _is_bookkeeping(self, path: str, content: Path) -> bool:
        if _CHECKPOINT_PART.search(path) and self._changes.get(_CHECKPOINT_PART.sub(".index", path)):
            return True
        for part in (part for part in _SAVED_MODELS_PARTS if path.endswith(f"/{part}")):
            if self._changes.get(path.removesuffix(part) + graphs.SAVED_MODEL):
                return True
        if not path.endswith(("checkpoint", ".pb", ".pbtxt")):
            return False
        with content.open("rb") as file:
            head = file.read(_HEAD)
        is_graph = path.endswith("/graph.pbtxt") and head.startswith(b"node {")
        return is_graph or head.startswith(b"model_checkpoint_path:") or graphs.is_unfrozen_graph(head)

    def _saved(self, path: str, content: Path) -> Saved:
        found = _ESTIMATORS.fullmatch(path)
        model_dir = found[1] if found and self._changes.get(f"{found[1]}graph.pbtxt") else None
        is_checkpoint = path.endswith(".index") and any(
            content.parent.glob(f"{glob.escape(content.stem)}.data-*")
        )
        name = self._name(path.removesuffix(".index") if is_checkpoint else path)
        name = name.removesuffix(f"/{graphs.SAVED_MODEL}")
        temporary = self._in_temporary_folder(path)
        # A checkpoint's writer is told only the start of its name.
        line = self._writers.get(path) or self._writers.get(re.sub(r"(-\d+)?\.index$", "", path))
        line = line or self._writers.get(path.removesuffix(".index"))
        return Saved(name, path, content, model_dir, bool(temporary and temporary.startswith("tmp")), line)


def _writers(plan: Plan) -> dict[str, str]:
    if not plan.file(WRITERS).exists():
        return {}
    with plan.file(WRITERS).open() as file:
        return dict(map(json.loads, file))
