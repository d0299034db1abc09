"""The user's cache. An entry is made under a lock, checked, and used only while it is whole."""

import contextlib
import functools
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs

from . import manifest

ENVIRONMENT_VARIABLE = "COMPAT_CALLBACKS_CACHE"
# It is "1" in every process that fills the cache.
FETCHING_VARIABLE = "COMPAT_CALLBACKS_FETCHING"
_STARTED = ".started"
_LOCK, _SET_ASIDE = ".lock", ".broken"
_OUR_NAME = re.compile(rf"[a-z-]+-[\d.]+-[0-9a-f]{{10}}(\{_LOCK}|\{_SET_ASIDE})?")

Step = Callable[[Path], None]


class UnavailableError(RuntimeError):
    """An original cannot be had on this machine. The message says why, and what to do."""


def folder() -> Path:
    chosen = os.environ.get(ENVIRONMENT_VARIABLE)
    return (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("compat-callbacks")
    )


def how_to_fill(*options: str) -> str:
    command = " ".join(["compat-callbacks fetch", *options])
    return (
        f"Run `{command}` where there is a network, and copy that cache here or point "
        f"{ENVIRONMENT_VARIABLE} at it."
    )


def has(name: str) -> bool:
    return (folder() / name / manifest.FILE).exists()


def holds(file: str) -> bool:
    """Whether a file is part of an entry. The cache's folder may be one that holds other things too."""
    path, root = _resolved(os.path.dirname(os.path.abspath(file))), _resolved(str(folder()))
    return root in path.parents and has(path.relative_to(root).parts[0])


@functools.cache
def _resolved(folder: str) -> Path:
    """`run` asks about thousands of modules, and under the guard each look at a folder is slow."""
    parent, name = os.path.split(folder)
    is_plain = name not in ("", os.pardir) and not os.path.islink(folder)
    return _resolved(parent) / name if is_plain else Path(folder).resolve()


def is_ours_alone() -> bool:
    """Whether the cache's folder is missing, or holds nothing but our own entries and locks."""

    def is_ours(path: Path) -> bool:
        if path.name == "conda":  # where release 0.1.0 kept the solver's downloads
            return (path / ".cache.lock").exists() and not (path / "conda-meta").exists()
        is_lock = path.suffix == _LOCK and path.is_file()
        return bool(_OUR_NAME.fullmatch(path.name)) and (is_lock or _is_entry(path))

    try:
        return all(map(is_ours, folder().iterdir()))
    except FileNotFoundError:
        return True
    except OSError:  # what cannot be listed is not known to be ours
        return False


def entry(name: str, announcement: str, fill: Step, check: Step = lambda path: None) -> Path:
    """The folder `name`, which `fill` fills if it is missing or broken. In place, as environments need.

    `check` raises `UnavailableError` for a folder that does not work.
    """
    path = folder() / name
    if manifest.is_listed(path) and not manifest.damage(path):
        return path
    import filelock

    try:
        is_finished = has(name) and not manifest.is_listed(path)
        if is_finished and not _fault(path, check):
            with contextlib.suppress(OSError):  # a cache that cannot be written is checked each time
                manifest.write(path)
            return path
        # Before the lock is made, since a lock is a sign of ours.
        if not _is_entry(path) and os.path.lexists(path):
            raise UnavailableError(f"{path} is in the way, and is not known to be ours. Move it elsewhere.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{path}{_LOCK}"):
            if not has(name):
                _build(path, f"{announcement}, once, into {folder()}", fill, check)
            elif fault := _fault(path, check):
                _build(path, f"{announcement} again, since {path} is broken: {fault}", fill, check)
    except OSError as error:
        raise UnavailableError(
            f"Cannot write to the cache in {folder()}: {error}. {ENVIRONMENT_VARIABLE} moves it."
        ) from error
    return path


def _fault(path: Path, check: Step) -> str | None:
    """What is wrong with a finished entry."""
    if manifest.is_listed(path):
        return manifest.damage(path)
    try:
        check(path)
    except UnavailableError as error:
        return str(error)
    return None


def _is_entry(path: Path) -> bool:
    if not path.is_dir():
        return path.is_symlink() and not path.exists()
    is_marked = (path / _STARTED).exists() or (path / manifest.FILE).exists()
    # Release 0.1.0 marked an entry only at its end.
    was_begun = bool(_OUR_NAME.fullmatch(path.name)) and Path(f"{path}{_LOCK}").exists()
    return is_marked or was_begun or not any(path.iterdir())


def _build(path: Path, announcement: str, fill: Step, check: Step) -> None:
    """What was there comes back if this fails: it may work on another machine that shares the cache."""
    print(f"compat-callbacks: {announcement}", file=sys.stderr)
    earlier = Path(f"{path}{_SET_ASIDE}")
    if os.path.lexists(earlier) and _is_entry(earlier):
        _remove(earlier)
    if has(path.name):
        path.rename(earlier)
    _remove(path)
    was_set_aside = (earlier / manifest.FILE).exists()
    try:
        path.mkdir()
        (path / _STARTED).touch()
        fill(path)
        check(path)
        manifest.write(path)
    except BaseException:
        _remove(path)
        if was_set_aside:
            earlier.rename(path)
        raise
    if was_set_aside:
        _remove(earlier)


def _remove(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    elif path.exists():
        shutil.rmtree(path)
