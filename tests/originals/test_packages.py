import dataclasses
import hashlib
import zipfile

import pytest

from compat_callbacks import cli
from compat_callbacks.old_apis.packages import Package
from compat_callbacks.originals import cache, packages


@pytest.fixture
def package(empty_cache, tmp_path, monkeypatch):
    """A wheel of another Python, in a folder that the user's pip settings name as the only source."""
    wheel = tmp_path / "relic-1.0-cp37-cp37m-manylinux2010_x86_64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("relic/deep/code.py", "answer = 42")
        archive.writestr("relic/kernel.so", "")
        archive.writestr("relic-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: relic\nVersion: 1.0")
        archive.writestr("relic-1.0.dist-info/WHEEL", "Wheel-Version: 1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    sha256 = hashlib.sha256(wheel.read_bytes()).hexdigest()
    return Package(
        "relic", "1.0", sha256, ("relic/*.py",), python_and_platform=("3.7", "manylinux2010_x86_64")
    )


def test_a_package_is_fetched_once_and_only_its_wanted_files_are_kept(package, tmp_path):
    folder = packages.fetch(package)
    assert [path.relative_to(folder).as_posix() for path in folder.rglob("?*.*")] == ["relic/deep/code.py"]
    next(tmp_path.glob("*.whl")).unlink()
    assert packages.fetch(package) == folder


@pytest.mark.slow
def test_a_file_with_another_hash_is_never_used(package):
    other = dataclasses.replace(package, sha256="0" * 64)
    with pytest.raises(cache.UnavailableError, match=package.sha256):
        packages.fetch(other)
    assert not packages.is_fetched(other)


@pytest.mark.slow
def test_fetch_fails_and_names_what_it_could_not_get(package, capsys):
    assert cli.main(["fetch", "--keras", "2.1.6"]) == 1
    assert "Fetching Keras 2.1.6 failed" in capsys.readouterr().err
