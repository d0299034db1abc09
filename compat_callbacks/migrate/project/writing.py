"""Changes all files or none."""

import contextlib
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...sources.text import BadFileError
from ..source.documents import read_bytes
from .files import Failure, File


def write_all(files: Sequence[File]) -> list[Failure]:
    """If anything is returned, every file is as it was."""
    contents, failures = {}, []
    for file in files:
        try:
            contents[file] = _new_content(file)
        except BadFileError as error:
            failures.append(Failure(file.path, error))
    if failures:
        return failures
    with _uninterrupted(), contextlib.ExitStack() as cleanup:
        done: list[tuple[File, Path | None]] = []
        try:
            drafts = {}
            for file in files:
                drafts[file] = _drafts(file, contents[file], cleanup)
            for file, (new, old) in drafts.items():
                done.append((file, old))
                _put(file, contents[file], new)
        except OSError as error:
            failure = Failure(file.path, BadFileError(f"cannot write it: {error.strerror}"))
            for written, old in done:
                _put(written, written.content, old)
            return [failure]
    return []


def _new_content(file: File) -> bytes:
    if not os.access(file.path, os.W_OK):
        raise BadFileError("cannot write it: it is read-only")
    if read_bytes(file.path) != file.content:
        raise BadFileError("cannot write it: it has changed since it was read")
    return file.document.encode(file.text)


def _drafts(file: File, content: bytes, cleanup: contextlib.ExitStack) -> tuple[Path | None, Path | None]:
    """The new file and the old, to be renamed into place. None where that would lose links or the owner."""
    real = Path(os.path.realpath(file.path))
    status = real.stat()
    if status.st_nlink > 1 or not os.access(real.parent, os.W_OK):
        return None, None
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=real.parent, prefix=".migrate-")))
    new, old = folder / "new", folder / "old"
    for draft, text in ((new, content), (old, file.content)):
        _write(draft, text, "wb")
        shutil.copystat(real, draft)
    os.utime(new)
    made = new.stat()
    return (new, old) if (made.st_uid, made.st_gid) == (status.st_uid, status.st_gid) else (None, None)


def _put(file: File, content: bytes, draft: Path | None) -> None:
    if file.path.read_bytes() == content:
        return
    if draft:
        draft.replace(os.path.realpath(file.path))
    else:
        _write(file.path, content, "r+b")


def _write(path: Path, content: bytes, mode: str) -> None:
    with path.open(mode) as stream:
        stream.write(content)
        stream.truncate()
        os.fsync(stream.fileno())


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and `kill` take effect afterwards."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    caught: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, frame: caught.append(number)) for number in numbers
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in caught:
            signal.raise_signal(received)
