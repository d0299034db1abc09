"""`--write` without a proof, and what `--write --unproved` keeps with the project."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from compat_callbacks.dating.options import Asked
from compat_callbacks.migrate.history.records import read_record
from compat_callbacks.migrate.migrate_options import parse
from tests.migrate.projects import (
    DRAFT,
    TRAIN,
    commit,
    edit,
    git,
    listed,
    migrate,
    read,
    stored,
    tree,
    undo,
    write,
)

OTHER = "import keras\nkeras.optimizers.Adam(lr=1)\n"
PROJECT = {"src/train.py": TRAIN, "tools/other.py": OTHER}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write(PROJECT, tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")


def line_of_the_finding(name="src/train.py"):
    return next(n for n, line in enumerate(Path(name).read_text().splitlines(), 1) if ".compile(" in line)


@pytest.mark.parametrize("name", ["train.py", "it's größe $HOME.py", "-train.py"])
def test_write_alone_changes_nothing_and_prints_a_command_that_works(name, capsys):
    os.rename("src/train.py", name)
    before = tree()
    assert migrate("eager", "tools", f"./{name}", "--assume-old", "--write") == 2
    assert tree() == before
    program, command, *words = shlex.split(capsys.readouterr().err.splitlines()[-1].partition("run: ")[2])
    options = parse(words)
    assert (program, command, options.to, options.write) == ("compat-callbacks", "migrate", "eager", True)
    assert (options.paths, options.assume_old) == ([Path("tools"), Path(name)], True)
    assert (Path(options.prove[0].script), options.prove[0].args) == (Path(name), ())


def test_a_draft_and_its_findings_are_listed_until_they_are_proved(capsys):
    for _ in range(2):
        assert migrate("keras3", ".", *DRAFT) == 1
        errors = capsys.readouterr().err
        assert errors.count("optimizer-defaults [") == 1
        assert "src/train.py: unproved: it was rewritten to keras3 without a proof" in errors
    edit("src/train.py", "import argparse\n", "import argparse\nimport os\nimport sys\n")
    assert listed(capsys, ".") == (1, list(PROJECT), [("optimizer-defaults", line_of_the_finding())])
    assert listed(capsys, "tools") == (1, ["tools/other.py"], [])
    assert main(["check", "tools"]) == migrate("keras3", "tools") == 1
    assert all("tools/other.py: unproved" in output for output in capsys.readouterr())


def test_a_script_is_unproved_with_what_it_imports(capsys):
    write({"tools/main.py": "import other\n", "alone.py": "print(1)\n"})
    migrate("keras3", "tools/other.py", *DRAFT)
    assert listed(capsys, "tools/main.py")[:2] == (1, ["tools/other.py"])
    assert listed(capsys, "alone.py") == (0, [], [])


@pytest.mark.parametrize("way", ["move", "clone", "clone with CRLF"])
def test_a_draft_travels_with_the_project(way, tmp_path, monkeypatch, capsys):
    write({".gitignore": "*.json\n"})
    migrate("keras3", ".", *DRAFT)
    if way == "move":
        os.rename(tmp_path / "project", tmp_path / "elsewhere")
    else:
        commit()
        git("clone", "-c", f"core.autocrlf={'CRLF' in way}", ".", "../elsewhere")
        shutil.rmtree(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "elsewhere" / "src")
    assert listed(capsys, "train.py") == (
        1,
        ["train.py"],
        [("optimizer-defaults", line_of_the_finding("train.py"))],
    )
    assert undo("..") == 0
    assert read(PROJECT, "..") == PROJECT
    assert (b"\r\n" in Path("train.py").read_bytes()) == ("CRLF" in way)


def test_what_git_would_not_commit_is_not_committed_as_an_old_text():
    secrets = {"src/settings.py": "KEY = 'hunter2'\n", "src/private.py": OTHER + "# hunter2\n"}
    write({**secrets, ".gitignore": "settings.py\nprivate.py\n"})
    git("init")
    os.chmod("tools/other.py", 0o600)
    migrate("keras3", ".", *DRAFT)
    commit()
    assert not [name for name in git("ls-files").split() if b"hunter2" in Path(name).read_bytes()]
    (copy,) = [name for name, content in tree().items() if content == OTHER.encode()]
    assert os.stat(copy).st_mode & 0o777 == 0o600
    assert undo(".") == 0
    assert read(secrets) == secrets


def test_a_file_that_was_put_back_by_other_means_is_no_draft(capsys):
    migrate("keras3", ".", *DRAFT)
    write({"src/train.py": TRAIN})
    assert listed(capsys, ".")[1] == ["tools/other.py"]


def test_a_renamed_draft_is_not_forgotten(capsys):
    migrate("keras3", "tools", *DRAFT)
    os.rename("tools/other.py", "tools/renamed.py")
    assert listed(capsys, "tools") == (1, ["tools/other.py"], [])


def test_accept_ends_the_listing_and_keeps_the_way_back(capsys):
    migrate("keras3", ".", *DRAFT)
    assert main(["migrate", "--accept", "src"]) == 0
    assert listed(capsys, ".") == (1, ["tools/other.py"], [])
    assert main(["check", "src"]) == 0
    assert "no proof" in capsys.readouterr().out
    assert undo(".") == 0
    assert read(PROJECT) == PROJECT


@pytest.mark.parametrize(
    ("text", "message"), [("<<<<<<<", "cannot read"), ('{"format": 2}', "needs a later")]
)
def test_a_record_that_cannot_be_read_stops_every_command(text, message, capsys):
    migrate("compat", ".", *DRAFT)
    next(Path(".compat-callbacks").glob("*.json")).write_text(text)
    before = tree()
    assert main(["check", "src"]) == migrate("keras3", ".", *DRAFT) == undo(".") == 2
    assert capsys.readouterr().err.count(message) == 3
    assert tree() == before


def test_a_draft_of_format_1_is_read(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(stored("draft", tmp_path / "draft"))
    assert listed(capsys, ".") == (1, ["train.py"], [("optimizer-defaults", line_of_the_finding("train.py"))])
    assert undo(".") == 0
    assert tree() == {"train.py": TRAIN.encode()}


def test_a_record_of_format_1_with_the_versions_that_were_named_is_read(tmp_path, monkeypatch, capsys):
    project = stored("with_versions", tmp_path / "with_versions")
    monkeypatch.chdir(project)
    (path,) = project.glob(".compat-callbacks/*.json")
    record = read_record(path)
    assert record.asked == Asked(tensorflow="1.12", keras="2.1.6")
    assert record.encode() == path.read_bytes()
    code, drafts, findings = listed(capsys, ".")
    assert (code, drafts) == (1, ["train.py"])
    assert ("optimizer-defaults", line_of_the_finding("train.py")) in findings
    assert undo(".") == 0
    assert tree() == {"train.py": TRAIN.encode()}


def test_a_record_of_format_1_that_names_python_2_is_read(tmp_path, monkeypatch):
    project = stored("python_2", tmp_path / "python_2")
    monkeypatch.chdir(project)
    (path,) = project.glob(".compat-callbacks/*.json")
    assert read_record(path).asked == Asked(python="2")
    assert read_record(path).encode() == path.read_bytes()
    assert undo(".") == 0
    assert b"[7 / 2]" in tree()["train.py"]
