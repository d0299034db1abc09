"""The folder that takes a run's writes, as both the run and the command that starts it know it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

# The name by which `--allow` lets a run reach servers, and how the refusal begins without it.
NETWORK, CONNECT = "network", "connect to"
# The modification time that marks a file of the view as standing for a real one.
PLACEHOLDER_NS = 77_777 * 10**9


@dataclass(frozen=True)
class Scratch:
    folder: str
    # Further folders of ours, which the run really writes to.
    shared: list[str] = field(default_factory=list)
    # Files that the run sees with the content of another file, or not at all.
    replaced: dict[str, str | None] = field(default_factory=dict)
    # Where the system has no guard, the run goes on with a best effort.
    unguarded: bool = False
    allows_network: bool = False
    # On Windows, the one drive that the view shows: that on which the command was started.
    drive: str = field(default_factory=lambda: os.path.splitdrive(os.getcwd())[0])

    @property
    def root(self) -> Path:
        """What the run writes to `/a/b` is at `ROOT/a/b`."""
        return Path(self.folder, "files")

    @property
    def hollow_notes(self) -> Path:
        return Path(self.folder, "hollow")

    @property
    def refusal_file(self) -> Path:
        return Path(self.folder, "refusal")

    @property
    def shared_folders(self) -> list[str]:
        return [os.path.realpath(folder) for folder in (self.folder, *self.shared)]

    def twin_of(self, path: str) -> str | None:
        """For an absolute path. One on another drive has none, or two files would share it."""
        drive, rest = os.path.splitdrive(path)
        return f"{self.root}{rest}" if os.path.normcase(drive) == os.path.normcase(self.drive) else None

    def real_path(self, path: str) -> str:
        """The user's file that a path of the run stands for. They differ only in a best effort."""
        return os.path.realpath(path.removeprefix(str(self.root)))

    def refuse(self, attempt: str) -> None:
        self.refusal_file.write_bytes(os.fsencode(attempt))

    def refusal(self) -> str | None:
        """What the run tried to do, if it was stopped for that."""
        return os.fsdecode(self.refusal_file.read_bytes()) if self.refusal_file.exists() else None

    def save(self) -> None:
        Path(self.folder, "scratch").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: str) -> "Scratch":
        return cls(**json.loads(Path(folder, "scratch").read_text()))
