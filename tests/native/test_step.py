"""`migrate --to native` without a proof, which imports no TensorFlow."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from tests.migrate.projects import DRAFT, edit, listed, migrate, stored, tree, undo, write
from tests.migrate.support import sides

OLD = "from keras.layers.core import Activation\n\ngates = Activation('hard_sigmoid')\n"
KERAS = "import keras  # Keras 3\n"
USING = f"{KERAS}from compat_callbacks import kept\n\noptimizer = kept.SGD()\n"
FREED = USING.replace("from compat_callbacks import", "import")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def freed(*options):
    """Writes and accepts. Gives the exit code of showing the diff."""
    code = migrate("native", ".", *options)
    assert migrate("native", ".", *options, *DRAFT) == 1
    assert main(["migrate", "--accept", "."]) == 0
    return code


def text(name):
    return Path(name).read_text()


def assert_frees(diff, *options):
    before, after, _ = sides(diff, "")
    write({"main.py": KERAS + before})
    assert freed(*options) == 0
    assert text("main.py") == KERAS + after


def test_an_old_script_gets_the_module_once_and_undo_takes_it_away(capsys):
    write({"main.py": OLD})
    before = tree()
    assert migrate("native", ".") == 0
    assert "+def hard_sigmoid(x):" in capsys.readouterr().out
    assert tree() == before
    assert migrate("native", ".", *DRAFT) == 1
    assert "import kept" in text("main.py") and "compat_callbacks" not in text("main.py")
    assert listed(capsys, ".") == (1, ["kept.py", "main.py"], [])
    written = tree()
    for options in ([], ["--assume-old"]):
        migrate("native", ".", *options, *DRAFT)
        assert tree() == written
    assert undo(".") == 0
    assert tree() == before


def test_a_draft_with_the_first_module_is_read_extended_and_undone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(stored("native", tmp_path / "native"))
    assert listed(capsys, ".") == (1, ["kept.py", "main.py"], [])
    first = text("kept.py")
    edit("main.py", "\ngates", "loss = kept.binary_crossentropy\n\ngates")
    migrate("native", ".", *DRAFT)
    assert text("kept.py").startswith(first) and "def binary_crossentropy(" in text("kept.py")
    undo(".")
    assert not Path("kept.py").exists()


def test_a_later_run_adds_to_the_module_and_undo_keeps_the_users_edit():
    write({"main.py": USING})
    freed()
    edit("kept.py", "decay=0.0", "decay=0.5")
    edited = text("kept.py")
    write({"other.py": USING.replace("SGD", "Adam")})
    freed()
    assert text("kept.py").startswith(edited) and "class Adam(" in text("kept.py")
    assert undo(".") == undo(".") == 0
    assert (text("main.py"), text("kept.py")) == (USING, edited)


@pytest.mark.parametrize("own", ["kept.py", "kept/notes.txt", "tools/kept.py"])
def test_a_name_that_the_project_uses_is_left_to_it(own):
    write({"main.py": USING, own: "mine = 1\n"})
    freed()
    assert text(own) == "mine = 1\n"
    assert "import kept_parts as kept\n" in text("main.py") and "class SGD(" in text("kept_parts.py")


def test_nothing_is_written_if_the_module_cannot_be(monkeypatch):
    write({"main.py": USING})
    before, replace = tree(), Path.replace

    def failing(draft, target):
        if Path(target).name == "kept.py":
            raise OSError(28, "No space left on device")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    assert migrate("native", ".", *DRAFT) == 2
    assert tree() == before


def test_scripts_in_any_folder_find_the_module():
    halving = "from compat_callbacks import python2\n\nprint(python2.divide(7, 2))\n"
    write({"main.py": "import lib.sums\n", "lib/sums.py": halving, "tools/deep/half.py": halving})
    freed()
    assert [str(path) for path in Path().rglob("python2.py")] == ["python2.py"]
    assert "sys.path" not in text("lib/sums.py")
    written = tree()
    assert (migrate("native", ".", *DRAFT), tree()) == (0, written)
    for folder, *command in [
        (".", "main.py"),
        (".", "tools/deep/half.py"),
        (".", "-m", "tools.deep.half"),
        ("tools/deep", "half.py"),
    ]:
        assert subprocess.check_output([sys.executable, "-BS", *command], cwd=folder, text=True) == "3\n"


def test_a_notebook_in_a_subfolder_finds_it_from_its_own_folder():
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": USING}
    write({"main.py": USING, "studies/a.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]})})
    freed()
    source = json.loads(text("studies/a.ipynb"))["cells"][0]["source"]
    assert "sys.path.append('..')  # where kept.py is\nimport kept\n" in source


@pytest.mark.parametrize(
    ("diff", "defined"),
    [
        (
            """
-from compat_callbacks.kept import mnist as input_data
+import kept as input_data
 data = input_data.read_data_sets('data')
""",
            "def read_data_sets(",
        ),
        (
            """
-from compat_callbacks.kept.scikit_learn import KerasClassifier, KerasRegressor as Regressor
+from kept import KerasClassifier, KerasRegressor as Regressor
""",
            "class KerasRegressor(BaseWrapper):",
        ),
        (
            """
-import compat_callbacks.kept.hparams
-settings = compat_callbacks.kept.hparams.HParams(rate=1)
+import kept
+settings = kept.HParams(rate=1)
""",
            "class HParams:",
        ),
        (
            """
 def gates():
-    from compat_callbacks import kept as kept_
+    import kept as kept_
     return kept_.hard_sigmoid
""",
            'hard_sigmoid.__name__ = "kept_hard_sigmoid"',
        ),
    ],
)
def test_each_way_to_import_a_part(diff, defined):
    assert_frees(diff)
    assert defined in text("kept.py")


def test_a_script_that_only_loads_gets_the_parts_of_the_saved_models():
    with zipfile.ZipFile("old.keras", "w") as archive:
        archive.writestr("config.json", '{"registered_name": "compat_callbacks>UpSampling2D"}')
    Path("old.h5").write_bytes(b'\x89HDF"compat_callbacks>Merge"')
    assert_frees("""
-import compat_callbacks.kept
+import kept
 model = keras.models.load_model('old.keras')
""")
    assert "class UpSampling2D(" in text("kept.py") and "class Merge(" in text("kept.py")


def test_a_project_that_needs_no_part_gets_no_module():
    assert_frees("\n-from compat_callbacks import kept\n x = keras.Input((1,))\n")
    assert not Path("kept.py").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import tensorflow as tf\ntf.compat.v1.dimension_value(1)", "`tf.compat.v1.dimension_value` is"),
        ("from compat_callbacks import TimeHistory\nTimeHistory()", "TimeHistory` needs this package"),
        ("from compat_callbacks import kept\ngetattr(kept, name)", "name each part"),
        ("from compat_callbacks.kept import *", "name each part"),
        ("__import__('tf_keras')", "'tf_keras' names"),
        ("import kept\nkept.Lambda('lambda x: tf.where(x, x, x)')", "formula"),
        (
            "from compat_callbacks import TensorBoardV2\nTensorBoardV2('a', 1, write_grads=True)",
            "would lose the histograms of gradients. Take it with `--drop TensorBoardV2`",
        ),
    ],
)
def test_what_cannot_be_freed_is_a_finding(code, message, capsys):
    write({"main.py": f"{KERAS}{code}\n"})
    assert migrate("native", ".") == 1
    out, err = capsys.readouterr()
    assert not out
    assert "not-native [loud, native]" in err and message in err


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("tf.estimator.LinearRegressor([])", "`compat_callbacks.enable` runs"),
        ("tf.train.start_queue_runners(tf.Session())", "keeps the program in graph mode"),
    ],
)
def test_a_program_that_stays_behind_is_told_why(code, cause, capsys):
    write({"main.py": f"import tensorflow as tf\n{code}\n"})
    assert migrate("native", ".", "--assume-old") == 1
    assert cause in capsys.readouterr().err


def test_a_module_that_was_not_given_and_needs_us_is_a_finding(capsys):
    write({"main.py": f"import body\n{USING}", "body.py": USING})
    assert migrate("native", "main.py") == 1
    assert "this imports body.py, which is not free" in capsys.readouterr().err


def test_flags_logging_and_files_leave_compat_v1():
    assert_frees("""
 import tensorflow as tf
-tf.compat.v1.logging.set_verbosity(tf.compat.v1.logging.ERROR)
-flags = tf.compat.v1.app.flags
-flags.DEFINE_integer('size', 1, 'tf.size')
-FLAGS = flags.FLAGS
-tf.compat.v1.gfile.MakeDirs(dirname=FLAGS.folder)
+import absl.flags
+import kept
+tf.get_logger().setLevel("ERROR")
+flags = absl.flags
+absl.flags.DEFINE_integer('size', 1, 'tf.size')
+FLAGS = kept.LazyFlags(absl.flags.FLAGS)
+tf.io.gfile.makedirs(path=FLAGS.folder)
""")


def test_our_callback_becomes_keras_own_where_the_logs_are_the_same():
    assert_frees("""
-from compat_callbacks import TensorBoardV2
-board = TensorBoardV2('logs', histogram_freq=1, write_grads=False, batch_size=8)
+board = keras.callbacks.TensorBoard('logs', histogram_freq=1)
""")


@pytest.mark.parametrize(
    ("part", "before", "after"),
    [
        ("hard_sigmoid", "f(kept.hard_sigmoid)", "f(keras.activations.hard_sigmoid)"),
        (
            "BatchNormalization",
            "kept.BatchNormalization(1, debias=False)",
            "keras.layers.BatchNormalization(1)",
        ),
        (
            "Nadam",
            "kept.Nadam(learning_rate=0.1, decay=d, lazy=True, schedule_decay=1)",
            "keras.optimizers.Nadam(learning_rate=keras.optimizers.schedules.InverseTimeDecay(0.1, 1, d))",
        ),
        ("Merge", "kept.Merge('concatenate', axis=1)", "keras.layers.Concatenate(axis=1)"),
        ("endless", "f(kept.endless(flow, shuffle=False))", "f(flow)"),
        ("predict", "kept.predict(model, x)", "model.predict(x, verbose=0)"),
    ],
)
def test_a_dropped_part_becomes_keras_own(part, before, after, capsys):
    assert_frees(f"\n-from compat_callbacks import kept\n-{before}\n+{after}\n", "--drop", part)
    assert not Path("kept.py").exists()
    assert f"Dropped `{part}`" in capsys.readouterr().err


def test_the_callback_is_dropped_with_what_only_it_logs():
    diff = """
-import compat_callbacks
-compat_callbacks.TensorBoardV2('logs', histogram_freq=1, write_grads=True, write_activations=True)
+keras.callbacks.TensorBoard('logs', histogram_freq=1)
"""
    assert_frees(diff, "--drop", "TensorBoardV2")


def test_a_drop_ends_the_finding_that_offered_it(capsys):
    write({"main.py": f"{USING}import compat_callbacks\ncompat_callbacks.TensorBoardV2(embeddings_freq=1)\n"})
    migrate("native", ".", *DRAFT)
    assert "would lose the projector's tensors" in capsys.readouterr().err
    migrate("native", ".", "--drop", "TensorBoardV2", *DRAFT)
    assert "not-native" not in capsys.readouterr().err


def test_a_part_is_dropped_from_a_project_that_is_free_already():
    write({"main.py": USING})
    freed()
    freed("--drop", "SGD")
    assert text("main.py") == f"{KERAS}\noptimizer = keras.optimizers.SGD()\n"


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("Sgd", "needs the name of a part"),
        ("Adam", "nothing to drop"),
        ("AddedTerms", "call `self.add_loss`"),
    ],
)
def test_a_drop_that_cannot_be_made_changes_nothing(part, message, capsys):
    write({"main.py": USING})
    assert migrate("native", ".", "--drop", part, *DRAFT) == 2
    assert message in capsys.readouterr().err
    assert tree() == {"main.py": USING.encode()}
