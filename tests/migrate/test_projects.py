"""Several files at once: their ages, and how they are written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from compat_callbacks.migrate import migration
from compat_callbacks.migrate.editing.rewrite import Rewriter
from compat_callbacks.migrate.project import workers
from compat_callbacks.old_apis.idioms import STEPS
from tests.migrate.projects import read, write
from tests.migrate.support import rewrite

MODEL = "import keras\n\ndef optimizer():\n    return keras.optimizers.Adadelta(), keras.layers.LSTM(2)\n"
OLD = {
    "main.py": "from keras.layers.core import Dense\nfrom nets import model\nimport loop\n",
    "nets/model.py": MODEL,
    "loop.py": "def train(net, flow):\n    net.compile('adagrad', loss='mse')\n"
    "    net.fit_generator(flow, 3)\n",
}
CONTRIB = "import tensorflow as tf\nimport shared\ntf.contrib.crf.crf_decode\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("step", STEPS)
def test_file_by_file_in_either_order_gives_what_one_command_gives(step):
    write(OLD, "whole/project")
    assert rewrite(step, "whole/project") == 0
    expected = read(OLD, "whole/project")
    assert "Adadelta(learning_rate=1.0)" in expected["nets/model.py"]
    assert "Adagrad(learning_rate=0.01" in expected["loop.py"]
    for number, order in enumerate([list(OLD), list(OLD)[::-1]]):
        write(OLD, folder := f"{number}/project")
        for done, name in enumerate(order):
            assert read(order[done:], folder).items() <= OLD.items(), "a file outside the paths was written"
            rewrite(step, f"{folder}/{name}")
        assert read(OLD, folder) == expected
        rewrite(step, folder)
        assert read(OLD, folder) == expected


def test_a_module_beside_a_script_that_was_migrated_by_hand_is_in_doubt(capsys):
    write({"main.py": "import tf_keras\nimport model\n", "model.py": MODEL})
    assert rewrite("compat", ".") == 1
    assert "optimizer-defaults" in capsys.readouterr().err


@pytest.mark.parametrize("is_imported", [False, True])
def test_dead_contrib_code_leaves_a_tensorflow_2_project_eager(is_imported):
    files = {
        "train.py": "import tensorflow as tf\nimport shared\n"
        + "import old\n" * is_imported
        + "tf.random.set_seed(1)\n",
        "shared.py": "import tensorflow as tf\nlayer = tf.keras.layers.Dense(2)\n",
    }
    write({**files, "old.py": CONTRIB})
    assert rewrite("compat", ".") == 1
    assert read(files) == files
    assert "disable_v2" not in Path("old.py").read_text()


@pytest.mark.parametrize(
    ("pins", "present", "absent"),
    [
        ("tensorflow-gpu==1.14.0", ["learning_rate=1.0", "hard_sigmoid", "disable_v2"], []),
        ("Keras==2.2.4", ["learning_rate=1.0", "hard_sigmoid", "disable_v2"], []),
        ("keras==2.3.1\ntensorflow==1.15", ["learning_rate=1.0", "disable_v2"], ["hard_sigmoid"]),
        ("keras==2.3.1\ntensorflow==2.1.0", ["learning_rate=1.0"], ["hard_sigmoid", "disable_v2"]),
        ("tensorflow==2.4.1\nkeras==2.4.3", ["tf_keras"], ["learning_rate", "hard_sigmoid", "disable_v2"]),
    ],
)
def test_pins_date_a_project(pins, present, absent):
    write({"model.py": MODEL, "requirements.txt": pins})
    assert rewrite("compat", "model.py") == 0
    text = Path("model.py").read_text()
    assert [word for word in present + absent if word in text] == present
    for _ in range(2):
        rewrite("keras3", "model.py")
        assert "tf_keras" not in Path("model.py").read_text()


def test_keras_2_3_is_known_by_its_signs():
    text = (
        MODEL
        + "import tensorflow as tf\ntf.Session(), keras.optimizers.SGD(0.1, 0.9, True), h['val_accuracy']\n"
    )
    write({"model.py": text})
    rewrite("compat", "model.py")
    assert "Adadelta(learning_rate=1.0), keras.layers.LSTM(2)" in Path("model.py").read_text()
    assert "SGD(0.1, 0.9, True)" in Path("model.py").read_text()


@pytest.mark.parametrize("line", ["net.save('name')", "net.fit(x, workers=2)", "keras.Input(shape=3)"])
def test_a_file_of_unknown_age_that_fails_today_is_reported(line):
    write({"a.py": f"import keras\nnet = keras.Sequential()\n{line}\n"})
    assert rewrite("compat", "a.py") == 1


def test_a_frozen_layer_is_found_in_another_file():
    body = "import tensorflow as tf\ndef build():\n    return tf.keras.layers.BatchNormalization()\n"
    write(
        {
            "main.py": "import tensorflow as tf, body\ntf.Session\nbody.build().trainable = False\n",
            "body.py": body,
        }
    )
    assert rewrite("compat", ".") == 0
    assert "kept.BatchNormalization(debias=False" in Path("body.py").read_text()


@pytest.mark.parametrize("step", STEPS)
def test_a_program_that_needs_contrib_stays_whole_behind_enable(step, capsys):
    files = {"main.py": "import keras\nimport tagger\n", "tagger.py": CONTRIB, "shared.py": MODEL}
    write(files)
    for _ in range(2):
        assert rewrite(step, ".") == 1
        assert read(files) == {
            **files,
            "main.py": "import compat_callbacks\ncompat_callbacks.enable()\n" + files["main.py"],
        }
        assert capsys.readouterr().err.startswith("tagger.py:3: tf-contrib")
    write({"tagger.py": CONTRIB.replace("contrib.crf.crf_decode", "random_normal")})
    assert rewrite(step, ".") == 0
    assert "compat_callbacks" not in Path("main.py").read_text()


def test_one_file_that_cannot_be_written_leaves_all_as_they_were(monkeypatch, capsys):
    write(OLD)
    os.link("main.py", "second-name")
    replace = Path.replace

    def fail_for_the_last(draft, target):
        if target.name == "model.py":
            raise OSError(5, "Input/output error")
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", fail_for_the_last)
    assert rewrite("compat", ".") == 2
    assert "No file was changed." in capsys.readouterr().err
    assert read(OLD) == OLD
    assert sorted(os.listdir()) == ["loop.py", "main.py", "nets", "second-name"]


def test_code_that_does_not_compile_is_never_written(monkeypatch, capsys):
    write(OLD)
    real = Rewriter.rewrite
    monkeypatch.setattr(
        migration.Rewriter, "rewrite", lambda self: real(self) + "return\n" * ("LSTM" in real(self))
    )
    assert rewrite("compat", ".") == 2
    assert "cannot rewrite it: 'return' outside function" in capsys.readouterr().err
    assert read(OLD) == OLD


def test_hard_links_and_owners_survive():
    write(OLD)
    os.link("main.py", "second-name")
    if os.geteuid() == 0:
        os.chown("loop.py", 1234, 1234)
    owner = os.stat("loop.py")[4:6]
    rewrite("compat", ".")
    assert Path("second-name").read_text() == Path("main.py").read_text() != OLD["main.py"]
    assert os.stat("loop.py")[4:6] == owner
    assert Path("loop.py").read_text() != OLD["loop.py"]


def test_links_out_of_the_paths_and_bare_environments_are_left_alone(capsys):
    others = {
        "outside.py": OLD["main.py"],
        "src/old_env/bin/tool.py": OLD["main.py"],
        "src/old_env/bin/activate": "",
    }
    write({**others, "src/main.py": OLD["main.py"]})
    os.symlink("../outside.py", "src/link.py")
    assert rewrite("compat", "src") == 2
    assert "link.py: error: it is a link to a file outside" in capsys.readouterr().err
    assert read(others) == others


@pytest.mark.parametrize("trouble", ["closed pipe", "cp1252"])
def test_all_files_are_written_whatever_becomes_of_the_output(trouble):
    write({**OLD, "loop.py": "# \u65e5\u672c\n" + OLD["loop.py"]})
    reader, writer = os.pipe()
    if trouble == "closed pipe":
        os.close(reader)
    command = [sys.executable, "-m", "compat_callbacks", "migrate", "--to", "compat", "."]
    command += ["--write", "--unproved"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, env=environment)
    os.close(writer)
    assert (done.returncode, done.stderr.splitlines()[-2]) == (1, "Rewrote 3 of 3 files.")
    assert all("migrated from" in text for text in read(OLD).values())


def test_several_processes_give_what_one_gives(monkeypatch, capsys):
    write({**OLD, "more.py": "import keras.layers.core\nkeras.layers.Highway()\n", "bad.py": "print 1"})
    main(["migrate", "--to", "keras3", "."])
    alone = capsys.readouterr()
    monkeypatch.setattr(workers, "_FILES_PER_PROCESS", 2)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    main(["migrate", "--to", "keras3", "."])
    together = capsys.readouterr()
    assert together.out == alone.out
    assert [line for line in together.err.splitlines() if not line.endswith("%")] == alone.err.splitlines()


def test_a_dataset_keeps_the_iterators_that_another_file_asks_it_for():
    data = "import tensorflow as tf\n\ndef rows():\n    return tf.data.Dataset.range(3)\n"
    write(
        {"data.py": data, "main.py": f"import data\n{OLD['main.py']}data.rows().make_one_shot_iterator()\n"}
    )
    rewrite("compat", ".")
    assert "tf.compat.v1.data.Dataset.range(3)" in Path("data.py").read_text()
