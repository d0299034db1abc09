"""The file that marks an entry of the cache as finished, with the size of each file in it.

Release 0.1.0 left it empty. Such an entry is finished, but not listed.
"""

import json
import os
import uuid
from pathlib import Path

FILE = ".finished"
_FORMAT = 1
# They tie an environment to its base, and are made again when the cache has moved.
_UNLISTED = ("pyvenv.cfg", "bin/python", "bin/python3", "Scripts/python.exe", "Scripts/pythonw.exe")
# Python writes these again as it sees fit. lib2to3 keeps its grammar in a pickle.
_DERIVED = (".pyc", ".pickle")


def write(entry: Path) -> None:
    is_environment = (entry / "pyvenv.cfg").exists()
    sizes = {}
    for parent, folders, files in os.walk(entry):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for path in (Path(parent, name) for name in files if not name.startswith(FILE)):
            name = path.relative_to(entry).as_posix()
            is_made_again = path.suffix in _DERIVED or (is_environment and name in _UNLISTED)
            if path.exists() and not is_made_again:
                sizes[name] = path.stat().st_size
    draft = entry / f"{FILE}-{uuid.uuid4().hex}"
    draft.write_text(json.dumps({"format": _FORMAT, "sizes": sizes}), encoding="utf-8")
    draft.replace(entry / FILE)


def is_listed(entry: Path) -> bool:
    return os.path.isfile(entry / FILE) and os.path.getsize(entry / FILE) > 0


def damage(entry: Path) -> str | None:
    """The first sign that a listed entry is not as it was made."""
    try:
        sizes = json.loads((entry / FILE).read_text(encoding="utf-8"))["sizes"]
        for name, size in sizes.items():
            if os.path.getsize(os.path.join(entry, name)) != size:
                return f"{name} has changed"
    except OSError as error:
        return f"{error.filename}: {error.strerror}"
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"its list of files, {FILE}, cannot be read"
    return None
