import dataclasses
import hashlib
import shutil
import sys

import pytest

from compat_callbacks import cli
from compat_callbacks.old_apis.packages import Package
from compat_callbacks.originals import cache, network, packages, tools
from tests.originals.helpers import contents, use_awkward_settings, write_wheel


@pytest.fixture
def package(empty_cache, tmp_path, monkeypatch):
    """A wheel of another Python, in a folder that the user's pip settings name as the only source."""
    wheel = write_wheel(tmp_path, tag="cp37-cp37m-manylinux2010_x86_64")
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
    assert not any(path.is_dir() for path in cache.folder().iterdir())


@pytest.mark.slow
def test_fetch_fails_and_names_what_it_could_not_get(package, capsys):
    assert cli.main(["fetch", "--keras", "2.1.6"]) == 1
    assert "Fetching Keras 2.1.6 failed" in capsys.readouterr().err


def test_of_the_users_settings_only_the_index_counts(package, tmp_path, monkeypatch):
    user = tmp_path / "an user é"
    use_awkward_settings(user, monkeypatch)
    (user / "wheels").mkdir()
    shutil.move(next(tmp_path.glob("*.whl")), user / "wheels")
    (user / "pip").mkdir()
    (user / "pip" / "pip.conf").write_text(
        "[global]\r\nfind_links = wheels\r\nconstraint = pins.txt\r\nno-binary = :all:\r\n", "utf-8-sig"
    )
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(user))
    for name in ("PIP_FIND_LINKS", "PIP_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    before = contents(user)
    assert (packages.fetch(package) / "relic" / "deep" / "code.py").read_text() == "answer = 42"
    assert contents(user) == before


def test_an_entry_of_the_first_release_without_its_files_is_fetched_again(package):
    folder = packages.fetch(package)
    (folder / ".finished").write_text("")
    shutil.rmtree(folder / "relic")
    assert (packages.fetch(package) / "relic" / "deep" / "code.py").exists()


def test_a_tool_is_marked_as_fetching_and_gets_the_proxy_but_no_secret(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://localhost:1")
    monkeypatch.setenv("SECRET", "1")
    names = (cache.FETCHING_VARIABLE, "https_proxy", "SECRET")
    with pytest.raises(cache.UnavailableError, match=r"Looking failed: \('1', 'http://localhost:1', None\)"):
        code = f"import os, sys; sys.exit(str(tuple(map(os.environ.get, {names}))))"
        tools.run_python(sys.executable, "-c", code, doing="Looking")


def test_a_variable_overrules_a_file_and_a_bad_file_is_named(tmp_path, monkeypatch):
    settings = tmp_path / "pip.conf"
    settings.write_text("[global]\nindex-url = a\nproxy = b\nuser = true\n[install]\nproxy = c%20")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    monkeypatch.setenv("PIP_INDEX_URL", "d")
    monkeypatch.delenv("PIP_PROXY", raising=False)
    found = network.pip_variables()
    assert [found.get(name) for name in ("PIP_INDEX_URL", "PIP_PROXY", "PIP_USER")] == ["d", "c%20", None]
    settings.write_text("no section")
    with pytest.raises(cache.UnavailableError, match=r"pip\.conf"):
        network.pip_variables()


@pytest.mark.parametrize(
    "setting",
    [
        "channel_alias: http://localhost/m/",
        "custom_channels: {conda-forge: http://localhost/m}",
        "channels: [defaults, http://localhost/m/conda-forge]",
        "mirrored_channels: {conda-forge: [http://localhost/m/conda-forge]}",
    ],
)
def test_the_solver_gets_condas_mirror_proxy_and_certificate(tmp_path, monkeypatch, setting):
    file = tmp_path / "condarc"
    file.write_text(f"{setting}\nproxy_servers: {{https: 'http://localhost:1'}}\nssl_verify: {file}")
    monkeypatch.setenv("CONDARC", str(file))
    channel, variables = network.conda_source()
    assert channel == "http://localhost/m/conda-forge"
    assert (variables["HTTPS_PROXY"], variables["SSL_CERT_FILE"]) == ("http://localhost:1", str(file))
