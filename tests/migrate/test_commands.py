import codecs
import json
import os
import subprocess
import sys

import pytest

from compat_callbacks.cli import main
from compat_callbacks.migrate.source.documents import SIZE_LIMITS
from tests.migrate.support import rewrite

OLD = """\
import numpy as np
from keras.optimizers import Adadelta


def build(größe):  # Größe in Zeilen
    print('é', np.int(größe))
    return Adadelta()
"""
NEW = """\
import numpy as np
from tf_keras.optimizers.legacy import Adadelta
import tensorflow as tf

tf.compat.v1.disable_v2_behavior()


def build(größe):  # Größe in Zeilen
    print('é', int(größe))
    return Adadelta(learning_rate=1.0)
"""


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "old.py"
    path.write_bytes(OLD.encode())
    return path


def test_check_lists_silent_changes_first(capsys):
    assert main(["check", "old.py"]) == 1
    *lines, summary = capsys.readouterr().out.splitlines()
    assert lines[0] == (
        "old.py:7: optimizer-defaults [silent, compat] `Adadelta` had the default learning_rate=1.0 "
        "(compat-callbacks explain optimizer-defaults)"
    )
    assert all("[loud, compat]" in line for line in lines[1:])
    assert summary.startswith("4 findings in 1 file, 1 of them silent.")


def test_check_as_json(capsys):
    assert main(["check", "--json", "old.py", "missing.py"]) == 2
    result = json.loads(capsys.readouterr().out)
    assert result["findings"][0] == {
        "file": "old.py",
        "cell": None,
        "line": 7,
        "idiom": "optimizer-defaults",
        "silent": True,
        "step": "compat",
        "automatic": True,
        "message": "`Adadelta` had the default learning_rate=1.0",
        "page": "migration_guide/idioms.md#optimizer-defaults",
    }
    message = "cannot read it: No such file or directory"
    assert result["errors"] == [{"file": "missing.py", "cell": None, "line": None, "message": message}]


def test_check_is_clean_up_to_the_step_that_was_reached():
    assert rewrite("compat", "old.py") == 0
    assert main(["check", "--to", "compat", "old.py"]) == 0
    assert main(["check", "old.py"]) == 1


@pytest.mark.parametrize("arguments", [["check", "old.py"], ["migrate", "--help"]])
def test_no_slow_library_is_imported(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "compat_callbacks", *arguments]
    log = subprocess.run(command, capture_output=True, text=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "compat_callbacks.migrate.project" in modules
    assert not modules & {"tensorflow", "keras", "tf_keras", "numpy", "rich"}


def test_migrate_shows_a_diff_and_writes_only_when_told(script, capsys):
    assert main(["migrate", "--to", "compat", "old.py"]) == 0
    assert "-    return Adadelta()\n+    print" in capsys.readouterr().out
    assert script.read_bytes() == OLD.encode()
    assert rewrite("compat", "old.py") == 0
    assert script.read_bytes() == NEW.encode()


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "latin-1": lambda text: ("# -*- coding: latin-1 -*-\n" + text).encode("latin-1"),
    "no last line end": lambda text: text.rstrip().encode(),
    "form feed": lambda text: text.replace("\n\n\ndef", "\n\n\f\ndef").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_file_survives(script, form):
    script.write_bytes(FORMS[form](OLD))
    assert rewrite("compat", "old.py") == 0
    assert script.read_bytes() == FORMS[form](NEW)


def test_mode_and_links_survive(script, tmp_path):
    script.chmod(0o751)
    os.symlink("old.py", "link.py")
    rewrite("compat", "link.py")
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (NEW.encode(), 0o751)
    assert os.path.islink("link.py")
    assert sorted(os.listdir(tmp_path)) == [".compat-callbacks", "link.py", "old.py"]


def test_a_failed_write_leaves_the_file_whole(script, tmp_path, monkeypatch, capsys):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert rewrite("compat", "old.py") == 2
    assert "old.py: error: cannot write it: No space left on device" in capsys.readouterr().err
    assert script.read_bytes() == OLD.encode()
    assert os.listdir(tmp_path) == ["old.py"]


BAD = {
    "bad.py:2: error: it does not parse": b"import keras\nx = (1,\n",
    "bad.py:3: error: it does not parse": b"import keras\nprint 'hello'\nx = = 1\n",
    "bad.py:3: error: it is not valid utf-8": b"import keras\n\nx = '\xe9'\n",
    "bad.py:1: error: Python cannot decode it": b"# coding: klingon\n",
    "null bytes": b"x = 1\0\n",
    "larger than the limit of 2 MiB": b"#" * (SIZE_LIMITS[".py"] + 1),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_named_and_left_while_the_others_go_on(script, tmp_path, capsys, message):
    (tmp_path / "bad.py").write_bytes(BAD[message])
    assert rewrite("compat", ".") == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / "bad.py").read_bytes() == BAD[message]
    assert script.read_bytes() == NEW.encode()


def test_folders_are_searched_without_environments_and_hidden_folders(tmp_path, capsys):
    for folder in ("env", ".git", "src"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.py").write_bytes(OLD.encode())
    (tmp_path / "env" / "pyvenv.cfg").touch()
    main(["check", "--json", ".", "old.py"])
    result = json.loads(capsys.readouterr().out)
    assert {finding["file"] for finding in result["findings"]} == {"old.py", os.path.join("src", "a.py")}


def test_a_path_with_no_python_in_it_is_a_mistake(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("x = 1")
    os.mkfifo("pipe.py")
    assert main(["check", "empty", "notes.txt", "pipe.py"]) == 2
    assert capsys.readouterr().err.splitlines() == [
        "empty: error: it holds no .py file and no notebook",
        "notes.txt: error: expected a .py file, a notebook or a folder",
        "pipe.py: error: expected a file, and this is a pipe",
    ]


def test_a_terminal_is_sent_no_control_characters(tmp_path, capsys):
    (tmp_path / "\x1b[2J.py").write_bytes(OLD.replace("Zeilen", "\x1b[31m").encode())
    main(["check", "."])
    main(["migrate", "--to", "compat", "."])
    output = "".join(capsys.readouterr())
    assert "\\x1b[2J.py" in output
    assert "\x1b" not in output
