"""`migrate --undo`."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compat_callbacks.migrate.project.merging import taken_back
from tests.migrate.projects import DRAFT, TRAIN, edit, listed, migrate, tree, undo, write
from tests.migrate.support import rewrite

OLD = "import keras\n\nrate = 1\noptimizer = keras.optimizers.Adam(lr=rate)\nprint(optimizer)\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"a.py": OLD, "sub/b.py": TRAIN})


def test_all_unproved_steps_go_at_once_and_leave_nothing(capsys):
    before = tree()
    migrate("compat", "sub", *DRAFT)
    migrate("compat", ".", *DRAFT)
    migrate("keras3", ".", *DRAFT)
    assert undo(".") == 0
    assert tree() == before
    assert undo(".") == 2
    assert "nothing to undo" in capsys.readouterr().err


def test_settled_writes_go_one_at_a_time():
    texts = []
    for step in ("compat", "keras3"):
        texts.append(Path("a.py").read_text())
        rewrite(step, "a.py")
    for text in reversed(texts):
        assert undo("a.py") == 0
        assert Path("a.py").read_text() == text


def test_only_the_given_paths_are_undone(capsys):
    migrate("keras3", ".", *DRAFT)
    assert undo("a.py") == 0
    assert "stay migrated: sub/b.py" in capsys.readouterr().err
    assert Path("a.py").read_text() == OLD
    assert listed(capsys, ".")[1] == ["sub/b.py"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_edits_between_and_after_the_steps_stay(end):
    Path("a.py").write_text(OLD, newline=end)
    migrate("compat", "a.py", *DRAFT)
    edit("a.py", "rate = 1", "rate = 2")
    migrate("keras3", "a.py", *DRAFT)
    edit("a.py", "print(optimizer)", "print('größe')")
    assert undo("a.py") == 0
    expected = OLD.replace("rate = 1", "rate = 2").replace("print(optimizer)", "print('größe')")
    assert Path("a.py").read_bytes() == expected.replace("\n", end).encode()


def test_a_clash_keeps_both_texts(capsys):
    migrate("keras3", "a.py", *DRAFT)
    edit("a.py", "=rate", "=rate / 2")
    assert undo("a.py") == 1
    assert "a.py: your edits clash" in capsys.readouterr().err
    mine, old = Path("a.py").read_text().split("<<<<<<<")[1].split(">>>>>>>")[0].split("=======")
    assert "=rate / 2" in mine
    assert "keras.optimizers.Adam(lr=rate)" in old


def test_a_notebook_with_a_clash_stays_a_notebook():
    old = json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": OLD}]})
    write({"n.ipynb": old})
    migrate("keras3", "n.ipynb", *DRAFT)
    edit("n.ipynb", "=rate", "=rate / 2")
    edited = Path("n.ipynb").read_text()
    assert undo("n.ipynb") == 1
    assert (Path("n.ipynb").read_text(), Path("n.ipynb.edited").read_text()) == (old, edited)


def test_a_deleted_file_comes_back():
    migrate("keras3", ".", *DRAFT)
    os.remove("a.py")
    assert undo("a.py") == 0
    assert Path("a.py").read_text() == OLD


def test_a_damaged_old_text_is_not_written(capsys):
    migrate("keras3", ".", *DRAFT)
    (copy,) = [name for name, content in tree().items() if content == OLD.encode()]
    Path(copy).write_text("import ker")
    before = tree()
    assert undo(".") == 2
    assert "damaged" in capsys.readouterr().err
    assert tree() == before


TEXTS = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"d\n", b"\n"]), max_size=8)


@given(TEXTS, TEXTS, st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=3))
def test_no_edited_line_is_ever_lost(before, after, edits):
    current = list(after)
    for number, (place, replaces) in enumerate(edits):
        current[place : place + replaces] = [b"edit %d\n" % number]
    merged = taken_back(Path("a.py"), [(b"".join(before), b"".join(after))], b"".join(current))
    lines = merged.content.splitlines(keepends=True)
    assert [line for line in lines if line.startswith(b"edit")] == [
        line for line in current if b"edit" in line
    ]
    assert set(before) - set(after) <= set(lines)
    assert edits or lines == before
