"""Changes all files or none.

A journal with each file's content before and after is on disk before the first change, and goes after the
last. If the process is killed in between, the next command finds it, and takes the changes back.
"""

import base64
import contextlib
import errno
import itertools
import json
import operator
import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import BadInputError
from ...sources.text import BadFileError
from .files import Failure, shown
from .merging import taken_back

HIDDEN_NAME = ".compat-callbacks"
JOURNAL_PREFIX = f"{HIDDEN_NAME}-writing-"
_FORMAT = 1


@dataclass(frozen=True)
class Change:
    path: Path  # with no link in it
    before: bytes | None  # None where there is no such file
    after: bytes | None
    mode: int | None = None  # of a file that is new


class HalfWrittenError(BadInputError):
    """Some files are changed and some are not, and the journal stays."""


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def write_all(changes: Sequence[Change]) -> list[Failure]:
    """If anything is returned, every file is as it was."""
    changes = [change for change in changes if change.before != change.after]
    failures = [_failure(change.path, reason) for change in changes if (reason := _obstacle(change))]
    if failures or not changes:
        return failures
    path = changes[-1].path
    top = Path(os.path.commonpath([change.path.parent for change in changes]))
    while not top.is_dir() or HIDDEN_NAME in top.parts:
        top = top.parent
    with _uninterrupted(), contextlib.ExitStack() as stack:
        work, begun = None, list[Change]()
        try:
            work = Path(tempfile.mkdtemp(prefix=JOURNAL_PREFIX, dir=top))
            stack.enter_context(_locked(work))
            _save_journal(work, changes)
            for change in changes:
                path = change.path
                if reason := _obstacle(change):
                    raise OSError(errno.EBUSY, reason)
                begun.append(change)
                _put(path, change.after, work, change.mode)
        except OSError as error:
            failures = [_failure(path, error.strerror or str(error))]
        if work:
            _finish(work, begun if failures else [])
    return failures


def repair(work: Path) -> list[str]:
    """Take back the write that left this folder. Returns what to tell the user."""
    with _uninterrupted(), contextlib.ExitStack() as stack:
        try:
            if hasattr(os, "geteuid") and work.stat().st_uid != os.geteuid():
                if work.parent.stat().st_mode & stat.S_ISVTX:  # anyone may have put it there
                    return []
                raise PermissionError(errno.EACCES, "it is another user's")
            stack.enter_context(_locked(work))  # waits for a write that is still going on
            changes = _load_journal(work)
        except FileNotFoundError:  # that write has just ended
            return []
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BadInputError(f"cannot repair the write that left {shown(work)}: {error}") from error
        remarks = _finish(work, changes)
    notice = f"An earlier `migrate` in {shown(work.parent)} was cut short. Its changes are taken back."
    return [notice, *remarks] if changes else []


def _failure(path: Path, reason: str) -> Failure:
    return Failure(shown(path), BadFileError(f"cannot write it: {reason}"))


def _obstacle(change: Change) -> str | None:
    if change.before is not None and change.path.exists() and not os.access(change.path, os.R_OK | os.W_OK):
        return "it is read-only"
    return "it has changed since it was read" if content_of(change.path) != change.before else None


@contextlib.contextmanager
def _locked(work: Path) -> Iterator[None]:
    import filelock  # slow to import, and most commands write nothing

    try:
        with filelock.FileLock(work / "lock"):
            yield
    finally:
        if not (work / "journal").exists():
            shutil.rmtree(work, ignore_errors=True)  # a waiting command may be removing it too


def _save_journal(work: Path, changes: Sequence[Change]) -> None:
    def encoded(content: bytes | None) -> str | None:
        return None if content is None else base64.b64encode(content).decode()

    rows = [
        [change.path.relative_to(work.parent).as_posix(), encoded(change.before), encoded(change.after)]
        for change in changes
    ]
    (work / ".gitignore").write_text("*\n")
    _put(work / "journal", json.dumps({"format": _FORMAT, "changes": rows}).encode(), work)


def _load_journal(work: Path) -> list[Change]:
    if (content := content_of(work / "journal")) is None:
        return []
    journal = json.loads(content)
    if journal["format"] != _FORMAT:
        raise ValueError(f"it has format {journal['format']}, which needs a later compat-callbacks")
    changes = []
    for name, *contents in journal["changes"]:
        path = Path(os.path.realpath(work.parent / name))
        if not path.is_relative_to(work.parent) or ".git" in path.relative_to(work.parent).parts:
            raise ValueError(f"it names {name}, which is no file of the project")
        before, after = (None if text is None else base64.b64decode(text) for text in contents)
        changes.append(Change(path, before, after))
    return changes


def _finish(work: Path, to_take_back: Sequence[Change]) -> list[str]:
    try:
        remarks = [remark for change in reversed(to_take_back) for remark in _take_back(change, work)]
        (work / "journal").unlink(missing_ok=True)
    except OSError as error:
        raise HalfWrittenError(
            f"cannot take a write back: {error}. The old text is in {shown(work)}, "
            "and the next `check` or `migrate` restores the files from it"
        ) from error
    return remarks


def _take_back(change: Change, work: Path) -> Iterator[str]:
    path, before, after, current = change.path, change.before, change.after, content_of(change.path)
    if current in (before, after) or _is_torn(current, before, after) or _is_torn(current, after, before):
        _put(path, before, work)
    elif current is not None and before is not None and after is not None:  # it was edited since
        merged = taken_back(path, [(before, after)], current)
        for target, content in merged.files(path).items():
            _put(target, content, work)
        if merged.has_conflicts:
            yield f"{shown(path)}: {merged.remark}"


def _is_torn(current: bytes | None, old: bytes | None, new: bytes | None) -> bool:
    """Whether writing `new` over `old` stopped on the way."""
    if current is None or new is None:
        return False
    written = sum(itertools.takewhile(bool, map(operator.eq, current, new)))
    return current[written:] == (old or b"")[written:]


def _put(path: Path, content: bytes | None, work: Path, mode: int | None = None) -> None:
    """By renaming a draft, or in place where that would lose links or the owner."""
    if content is None:
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if folder == work.parent or (folder.exists() and any(folder.iterdir())):
                break
            if folder.exists():
                folder.rmdir()
        return
    if content_of(path) == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = work / "draft"
    draft.unlink(missing_ok=True)
    _write(draft, content, "wb")
    is_new = not path.exists()
    if not is_new:
        shutil.copystat(path, draft)
        os.utime(draft)
    elif mode is not None:
        draft.chmod(mode)
    if _can_rename(draft, path):
        draft.replace(path)
    else:
        _write(path, content, "wb" if is_new else "r+b")
        if is_new:
            shutil.copymode(draft, path)


def _can_rename(draft: Path, path: Path) -> bool:
    made = draft.stat()
    if not path.exists():
        return made.st_dev == path.parent.stat().st_dev
    status = path.stat()
    is_alike = (made.st_dev, made.st_uid, made.st_gid) == (status.st_dev, status.st_uid, status.st_gid)
    return is_alike and status.st_nlink == 1 and os.access(path.parent, os.W_OK)


def _write(path: Path, content: bytes, mode: str) -> None:
    with path.open(mode) as stream:
        stream.write(content)
        stream.truncate()
        os.fsync(stream.fileno())


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal take effect afterwards."""
    is_main = threading.current_thread() is threading.main_thread()
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if is_main else ()
    caught: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, frame: caught.append(number))
        for number in (getattr(signal, name) for name in names if hasattr(signal, name))
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in caught:
            signal.raise_signal(received)
