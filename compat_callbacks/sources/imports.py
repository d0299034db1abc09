"""Which of a project's files an import reaches, found without running anything."""

import glob
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_ROOT_MARKS = (".git", ".hg")
_PROJECT_MARKS = (*_ROOT_MARKS, "setup.py", "setup.cfg", "pyproject.toml", "requirements.txt")
LIBRARIES = ("compat_callbacks", "tensorflow", "keras", "tf_keras")  # even in a copy beside the script
_MOST_ENTRIES = 20_000  # of folders that are searched: a data set may lie beside the code
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages", "dist-packages")
_ENVIRONMENT_MARKS = (
    "pyvenv.cfg",
    "conda-meta",
    "bin/activate",
    "bin/activate_this.py",
    "Scripts/activate.bat",
)


def project_folders(path: Path) -> Iterator[Path]:
    """Upwards to the checkout's top. A file in a folder that holds many projects belongs to none."""
    start = path if path.is_dir() else path.parent
    shared = (
        Path(os.path.expanduser("~")).resolve(),
        Path(tempfile.gettempdir()).resolve(),
        Path(path.anchor),
    )
    for folder in (start, *start.parents):
        if folder in shared and folder != start:
            return
        yield folder
        if folder in shared or any(os.path.exists(folder / mark) for mark in _ROOT_MARKS):
            return


def searches(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Where a folder's neighbours may be, and whether to look below that too."""
    upwards = list(project_folders(folder))
    marked = [found for found in upwards if any(os.path.exists(found / mark) for mark in _PROJECT_MARKS)]
    if marked:
        yield marked[0], True
    else:
        yield from ((found, found == folder) for found in upwards[:3])


def sources_in(folder: Path, is_deep: bool) -> Iterator[Path]:
    pending, entries = [folder], 0
    for current in pending:
        if not os.access(current, os.R_OK | os.X_OK):
            continue
        with os.scandir(current) as listing:
            found = sorted(itertools.islice(listing, _MOST_ENTRIES), key=lambda entry: entry.name)
        for entry in found:
            if entry.name.endswith((".py", ".ipynb")) and entry.is_file() and not entry.name.startswith("."):
                yield Path(entry.path)
            elif is_deep and entry.is_dir(follow_symlinks=False) and entries < _MOST_ENTRIES:
                pending += [] if is_skipped(Path(entry.path)) else [Path(entry.path)]
        entries += len(found)


def is_skipped(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / name) for name in _ENVIRONMENT_MARKS)
    is_environment |= any(glob.iglob("[Ll]ib/python*/site-packages", root_dir=folder))
    is_environment |= os.path.isdir(folder / "Lib" / "site-packages")
    return folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or is_environment


def shown(real: Path) -> Path:
    """A path as short as the working folder allows."""
    return real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else real


def module_path(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.parent if path.name == "__init__.py" else real.with_suffix("")


def file_of_module(module: str) -> Path | None:
    files = (Path(file) for file in (f"{module}/__init__.py", f"{module}.py") if os.path.isfile(file))
    return next(files, None)


def possible_modules(imports: Iterable[str]) -> set[tuple[str, ...]]:
    """The modules of a project that these imports may name, each as its parts."""
    names = ([part for part in dotted.split(".") if part] for dotted in imports)
    return {
        tuple(name[:end]) for name in names for end in range(1, len(name) + 1) if name[0] not in LIBRARIES
    }


def imported_modules(
    file: Path,
    imports: Iterable[str],
    exists: Callable[[str], bool],
    elsewhere: Callable[[str], Iterable[str]] | None,
) -> Iterator[str]:
    """The `module_path` of each import that `exists`, in the nearest folder above the file that has it.

    `elsewhere` gives the project's other modules of a name, if the file edits `sys.path`.
    """
    folders = [str(folder) for folder in Path(os.path.realpath(file)).parents]
    for parts in sorted(possible_modules(imports)):
        nearest = filter(exists, (os.path.join(folder, *parts) for folder in folders))
        found = next(nearest, None)
        if not found and elsewhere and len(parts) == 1:
            found = next(iter(elsewhere(parts[0])), None)
        if found:
            yield found
