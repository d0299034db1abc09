"""Small projects on disk, and the commands that the tests of drafts, proofs and undoing give them."""

import json
import shutil
import subprocess
from pathlib import Path

from compat_callbacks.cli import main

DATA = Path(__file__).resolve().parents[1] / "data"
# Its optimizer is named on the command line, so `migrate` can only report that its default rate changed.
TRAIN = (DATA / "migrate_proofs" / "train.py").read_text()
DRAFT = ["--write", "--unproved"]


def write(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def read(files, folder="."):
    return {name: Path(folder, name).read_text(encoding="utf-8") for name in files}


def tree(folder="."):
    """Every file with its content, and every folder."""
    paths = (path for path in Path(folder).rglob("*") if ".git" not in path.parts)
    return {str(path): path.is_file() and path.read_bytes() for path in paths}


def stored(name, folder):
    """A copy of a project of format 1. In `data` its folders lack their dot, lest a command act on them."""
    shutil.copytree(DATA / "migrate_format_1" / name, folder)
    for path in list(folder.glob("compat-callbacks*")):
        path.rename(folder / f".{path.name}")
    return folder


def edit(name, old, new):
    content = Path(name).read_bytes()
    assert old.encode() in content
    Path(name).write_bytes(content.replace(old.encode(), new.encode()))


def migrate(step, *arguments):
    return main(["migrate", "--to", step, *arguments])


def undo(*paths):
    return main(["migrate", "--undo", *paths])


def listed(capsys, *arguments):
    """What `check` says: its exit code, the unproved files, and the findings' idioms and lines."""
    capsys.readouterr()
    code = main(["check", "--json", *arguments])
    result = json.loads(capsys.readouterr().out)
    findings = [(found["idiom"], found["line"]) for found in result["findings"]]
    return code, sorted(found["file"] for found in result["unproved"]), findings


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    git("init")
    git("add", ".")
    git("commit", "-m", "Work")
