"""The user's cache. An entry is made once, under a lock, and is used only if it was finished."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs

ENVIRONMENT_VARIABLE = "COMPAT_CALLBACKS_CACHE"
FETCHING_VARIABLE = "COMPAT_CALLBACKS_FETCHING"
_FINISHED = ".finished"


class UnavailableError(RuntimeError):
    """An original cannot be had on this machine. The message says why, and what to do."""


def folder() -> Path:
    chosen = os.environ.get(ENVIRONMENT_VARIABLE)
    return (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("compat-callbacks")
    )


def is_ours_alone() -> bool:
    names = {path.name for path in folder().glob("*")} - {"conda"}
    return all(name.endswith(".lock") or has(name) for name in names)


def has(name: str) -> bool:
    return (folder() / name / _FINISHED).exists()


def holds(file: str) -> bool:
    """Whether a file is part of an entry. The cache's folder may be one that holds other things too."""
    path, root = Path(file).resolve(), folder().resolve()
    return root in path.parents and has(path.relative_to(root).parts[0])


def entry(name: str, announcement: str, fill: Callable[[Path], None]) -> Path:
    """The folder `name`, which `fill` fills if need be. In place, since an environment cannot move."""
    path = folder() / name
    if has(name):
        return path
    import filelock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{path}.lock"):
            if not has(name):
                print(f"compat-callbacks: {announcement}, once, into {folder()}", file=sys.stderr)
                if path.exists():
                    shutil.rmtree(path)
                path.mkdir()
                fill(path)
                (path / _FINISHED).touch()
    except OSError as error:
        raise UnavailableError(
            f"cannot fill the cache in {folder()}: {error}. {ENVIRONMENT_VARIABLE} moves it."
        ) from error
    return path
