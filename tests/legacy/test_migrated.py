"""`run --mode eager` runs standalone Keras as its migration, or refuses."""

import json
import re
import shutil

import pytest

from tests.compare.ab_support import ab
from tests.legacy.scripts import DATA, output_of, run, run_fresh, run_source, write
from tests.logs import Logged, event_files

UNSEEN = DATA / "unseen_by_migrate"
EAGER = ("--mode", "eager")
# Today's default rate is 1000 times smaller.
RATE = """
    from keras.optimizers import Adadelta

    def rate(_=None):
        return Adadelta().get_config()["learning_rate"]
"""
# `tf.log` is gone, so AutoGraph must not take the layer from the file.
TRAINING = """
    import numpy as np
    import tensorflow as tf
    from keras.engine.topology import Layer
    from keras.layers.core import Dense
    from keras.models import Sequential

    class Logarithm(Layer):
        def call(self, x):
            return tf.log(x)

    model = Sequential([Logarithm(input_shape=(1,)), Dense(1, kernel_initializer="zeros")])
    model.compile("sgd", "mse")
    x = np.full((2, 1), np.e)
    history = model.fit(x, np.ones(2), nb_epoch=2, verbose=0).history
    print(tf.executing_eagerly(), *("%.4f" % loss for loss in history["loss"]))
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def notebook(path, *cells):
    cells = [{"cell_type": "code", "source": re.sub("(?m)^    ", "", text)} for text in cells]
    return write(path, json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))


@pytest.mark.versions
def test_a_program_trains_eagerly_and_no_file_changes(tmp_path):
    project = tmp_path / "my prøject"
    write(project / "parts" / "__init__.py", "")
    write(project / "parts" / "rates.py", RATE)
    write(project / "late.py", RATE)
    script = write(
        project / "main.py",
        f"""{TRAINING}
    import importlib
    from parts.rates import rate
    print(rate(), importlib.import_module("la" + "te").rate(), __file__)
    """,
    )
    script.write_bytes(b"\xef\xbb\xbf" + script.read_bytes().replace(b"\n", b"\r\n"))
    before = contents(tmp_path)
    done = run(*EAGER, script, cwd=tmp_path)
    assert output_of(done) == f"True 1.0000 0.9216\n1.0 1.0 {script}"
    assert "ran the `eager` migration" in done.stderr and "Could not" not in done.stderr
    assert contents(tmp_path) == before


def test_a_module_and_its_package_are_migrated(tmp_path):
    write(tmp_path / "package" / "__init__.py", RATE)
    write(tmp_path / "package" / "__main__.py", "from . import rate\nprint(rate())")
    assert output_of(run(*EAGER, "-m", "package", cwd=tmp_path)) == "1.0"


def test_tracebacks_have_the_users_files_and_lines(tmp_path):
    helper = write(tmp_path / "helper.py", f"{RATE}\n    def fail():\n        Adadelta(lr=1 / 0)")
    script = write(
        tmp_path / "main.py",
        f"""{TRAINING.partition("class")[0]}
    import helper, traceback
    np.random.seed(1)
    try:
        helper.fail()
    except ZeroDivisionError:
        traceback.print_exc()
    tf.log(helper.fail())
    """,
    )
    done = run(*EAGER, script, cwd=tmp_path)
    places = re.findall(r'File "(.*)", line (\d+)', done.stderr)
    files = {str(path): path.read_text().splitlines() for path in (script, helper)}
    assert done.returncode == 1
    assert [files[file][int(line) - 1].strip() for file, line in places] == [
        *("helper.fail()", "Adadelta(lr=1 / 0)", "tf.log(helper.fail())", "Adadelta(lr=1 / 0)")
    ]


def test_a_notebook_is_migrated(tmp_path):
    book = notebook(tmp_path / "a.ipynb", RATE, "%matplotlib inline\nprint(rate())", "import keras\n\n1 / 0")
    done = run(*EAGER, book, cwd=tmp_path)
    assert done.stdout == "1.0\n"
    assert f'File "{book}, cell 3", line 3' in done.stderr


def test_what_is_left_is_refused_at_the_users_lines_before_anything_runs(tmp_path):
    write(tmp_path / "helper.py", f"{RATE}    import keras.backend as K\n    K.get_session().run(1)")
    done = run_fresh(*EAGER, write(tmp_path / "main.py", "print('ran')\nimport helper"), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "helper.py:7: graph-only" in done.stderr
    assert "`--mode graph`" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "name",
    [
        "norm_averages_in_predict",
        "tensor_equality",
        "weights_by_automatic_name",
        "../cases/named_lambda_file",
        "../cases/stacked_cell_states",
    ],
)
def test_what_no_source_shows_is_kept(name, tmp_path):
    folder = shutil.copytree(UNSEEN / name, tmp_path / "case")
    assert output_of(run(*EAGER, "main.py", cwd=folder)) == (folder / "expected.txt").read_text().strip()


def test_what_no_source_shows_and_cannot_be_kept_is_refused(tmp_path):
    done = run(*EAGER, "main.py", cwd=shutil.copytree(UNSEEN / "overridden_get_gradients", tmp_path / "case"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "`get_gradients` of CenteredSGD" in done.stderr and "`--mode graph`" in done.stderr


@pytest.mark.parametrize("first_line", ["import keras.layers", "pass"], ids=["migrated", "not migrated"])
def test_what_the_migration_cannot_see_gets_no_keras_and_no_graph_mode(first_line, tmp_path):
    source = f"""
        {first_line}
        import importlib, tensorflow as tf
        for attempt in ("import keras", "importlib.import_module('keras')", "import tensorflow",
                        "tf.compat.v1.disable_v2_behavior()"):
            try:
                exec(attempt)
            except RuntimeError as error:
                print("`--mode graph`" in str(error))
        print(tf.executing_eagerly())
    """
    refusals = 3 if first_line == "pass" else 4  # There, `tensorflow` is the old one.
    assert output_of(run_source(tmp_path, source, *EAGER)).split() == ["True"] * (refusals + 1)


def test_log_dir_moves_the_migrated_writers(tmp_path):
    source = f"""{TRAINING}
    from keras.callbacks import TensorBoard
    model.fit(x, np.ones(2), verbose=0, callbacks=[TensorBoard("board")])
    writer = tf.summary.FileWriter("own")
    writer.add_summary(tf.Summary(value=[{{"tag": "x", "simple_value": 1}}]), 0)
    writer.close()
    """
    output_of(run_source(tmp_path, source, *EAGER, "--log-dir", "moved"))
    assert set(Logged(tmp_path / "moved").series) == {"board/epoch_loss", "own/x"}
    assert event_files(tmp_path) == event_files(tmp_path / "moved")


def test_a_tokenizer_that_the_real_keras_pickled_loads(tmp_path):
    start = "import pickle\nfrom keras.preprocessing.text import Tokenizer\n"
    save = "words = Tokenizer(); words.fit_on_texts(['a b b']); pickle.dump(words, open('w', 'wb'))"
    output_of(run_source(tmp_path, start + save))
    load = "print(pickle.load(open('w', 'rb')).texts_to_sequences(['a b']))"
    assert output_of(run_source(tmp_path, start + load, *EAGER)) == "[[2, 1]]"


@pytest.mark.slow
def test_children_run_migrations_too(tmp_path):
    write(tmp_path / "tools" / "worker.py", f"{RATE}    import sys\n    print(rate(), sys.argv, __name__)")
    write(tmp_path / "refused.py", "import keras\nkeras.backend.get_session().run(1)")
    source = f"""{RATE}
    import multiprocessing, subprocess, sys

    if __name__ == "__main__":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(rate), flush=True)
        subprocess.run([sys.executable, "tools/worker.py", "x"], check=True)
        print(subprocess.run([sys.executable, "refused.py"]).returncode)
    """
    done = run_source(tmp_path, source, *EAGER)
    assert output_of(done).splitlines() == ["1.0", "1.0 ['tools/worker.py', 'x'] __main__", "2"]


@pytest.mark.slow
def test_ab_compares_a_notebook_with_its_migration(tmp_path):
    notebook(tmp_path / "books" / "a.ipynb", TRAINING.replace("tf.executing_eagerly(), ", ""))
    comparison = ab("books/a.ipynb", cwd=tmp_path)
    assert comparison.ok and comparison.b.endswith("(run --mode eager)"), str(comparison)
