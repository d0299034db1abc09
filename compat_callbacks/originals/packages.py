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
from .pip import run_pip

_IMPATIENT = ("--retries", "1", "--timeout", "5")


def is_fetched(*packages: Package) -> bool:
    return cache.has(_entry_name(packages))


def fetch(*packages: Package, patient: bool = True) -> Path:
    """The folder that holds these packages' files, laid out for `sys.path`. The first call fills it.

    A caller with a fallback is not `patient`: it gives up within seconds if the index does not answer.
    Raises `cache.UnavailableError`.
    """

    def fill(folder: Path) -> None:
        for package in packages:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                _unpack(package, _download(package, Path(scratch), patient), folder)

    return cache.entry(_entry_name(packages), f"fetching {packages[0]}", fill)


def _entry_name(packages: tuple[Package, ...]) -> str:
    contents = repr([(package.sha256, package.keep) for package in packages])
    digest = hashlib.sha256(contents.encode()).hexdigest()[:10]
    return f"{packages[0].name.lower()}-{packages[0].version}-{digest}"


def _download(package: Package, scratch: Path, patient: bool) -> Path:
    pin, target = scratch / "pin.txt", scratch / "download"
    pin.write_text(f"{package.name}=={package.version} --hash=sha256:{package.sha256}")
    options = ["--no-deps", "--require-hashes", "--ignore-requires-python", "-r", pin, "--dest", target]
    options += ["--no-binary" if package.is_source else "--only-binary", package.name]
    if package.python_and_platform:
        python, platform = package.python_and_platform
        options += ["--python-version", python, "--platform", platform]
    run_pip(
        sys.executable, "download", *options, *(() if patient else _IMPATIENT), doing=f"Fetching {package}"
    )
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
