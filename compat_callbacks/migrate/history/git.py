"""The few questions that `migrate` asks of git. None of them changes the repository."""

import hashlib
import os
import subprocess
from collections.abc import Callable, Collection
from pathlib import Path

from ...errors import BadInputError

_PLAIN_FILES = (b"100644", b"100755")


class GitError(BadInputError):
    pass


def digest(content: bytes) -> str:
    """Git's own name for a content, under which a clone can find it in its history."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, env=environment
        )
    except OSError as error:
        raise GitError(f"cannot start git: {error.strerror}") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return done.stdout


def content_named(name: str, folder: Path) -> bytes | None:
    try:
        return _git(folder, "cat-file", "blob", name)
    except GitError:  # no repository, or never committed
        return None


def ignored(paths: Collection[Path], folder: Path) -> set[Path]:
    try:
        found = _git(folder, "check-ignore", "-z", "--stdin", given=b"\0".join(map(os.fsencode, paths)))
    except GitError:  # no repository, or none is ignored
        return set()
    return {Path(os.fsdecode(name)) for name in found.split(b"\0") if name}


def texts_at(revision: str, folder: Path, is_wanted: Callable[[Path], bool]) -> dict[Path, bytes | None]:
    """The files that are not as they were then. None stands for one that did not exist."""
    try:
        top = Path(os.path.realpath(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel")[:-1])))
    except GitError as error:
        raise BadInputError(f"--against needs the script to be in a git checkout: {error}") from error
    try:
        tree = _git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").decode().strip()
    except GitError as error:
        raise BadInputError(f"--against needs a revision that git knows; got {revision!r}") from error
    untracked = _git(top, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
    texts: dict[Path, bytes | None] = dict.fromkeys(
        filter(is_wanted, (top / os.fsdecode(n) for n in untracked))
    )
    fields = _git(top, "diff", "--raw", "-z", "--no-renames", "--no-abbrev", tree, "--").split(b"\0")
    for status, name in zip(fields[::2], fields[1::2], strict=False):
        mode, _, blob = status[1:].split()[:3]
        if is_wanted(path := top / os.fsdecode(name)) and (mode in _PLAIN_FILES or not int(mode)):
            texts[path] = _git(top, "cat-file", "blob", blob.decode()) if int(mode) else None
    return {path: text for path, text in texts.items() if not path.is_symlink()}
