"""Fetches pinned old packages through pip, and unpacks them into the cache."""

import fnmatch
import hashlib
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..old_apis.packages import Package
from . import cache
from .tools import run_pip


def fetch(*packages: Package) -> Path:
    """The folder that holds these packages' files, laid out for `sys.path`. The first call fills it.

    Raises `cache.UnavailableError`.
    """

    def fill(folder: Path) -> None:
        for package in packages:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                _unpack(package, _download(package, Path(scratch)), folder)

    def check(folder: Path) -> None:
        names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
        names = [name for name in names if "__pycache__" not in name]
        for package in packages:
            if not all(fnmatch.filter(names, pattern) for pattern in package.keep):
                raise cache.UnavailableError(f"Files of {package} are missing.")

    return cache.entry(_entry_name(packages), f"fetching {packages[0]}", fill, check)


def _entry_name(packages: tuple[Package, ...]) -> str:
    contents = repr([(package.sha256, package.keep) for package in packages])
    digest = hashlib.sha256(contents.encode()).hexdigest()[:10]
    return f"{packages[0].name.lower()}-{packages[0].version}-{digest}"


def _download(package: Package, scratch: Path) -> Path:
    pin, target = scratch / "pin.txt", scratch / "download"
    pin.write_text(f"{package.name}=={package.version} --hash=sha256:{package.sha256}")
    options = ["--no-deps", "--require-hashes", "--ignore-requires-python", "-r", pin, "--dest", target]
    options += ["--no-binary" if package.is_source else "--only-binary", package.name]
    if package.python_and_platform:
        python, platform = package.python_and_platform
        options += ["--python-version", python, "--platform", platform]
    run_pip(sys.executable, "download", *options, doing=f"Fetching {package}")
    return next(target.iterdir())


def _unpack(package: Package, archive: Path, folder: Path) -> None:
    """pip has checked the hash, so the names in the archive are known ones."""
    for name, content in _kept_files(package, archive):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _kept_files(package: Package, archive: Path) -> Iterator[tuple[str, bytes]]:
    def is_kept(name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in package.keep)

    if package.is_source:
        with tarfile.open(archive) as source:
            for member in source:
                name = member.name.partition("/")[2]
                if is_kept(name) and (file := source.extractfile(member)):
                    yield name, file.read()
    else:
        with zipfile.ZipFile(archive) as wheel:
            for entry in wheel.infolist():
                if is_kept(entry.filename) and not entry.is_dir():
                    yield entry.filename, wheel.read(entry)
