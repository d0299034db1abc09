"""A stop names what cures it, and an old package that is installed needs no option."""

import json

import pytest

from tests.legacy.scripts import output_of, run_fresh, run_source, write

FAILURES = {
    "tf.sub": "--tensorflow 0.12",
    "from tensorflow.contrib.data import Dataset": "--tensorflow 1.4",
    "tf.nn.softmax_cross_entropy_with_logits(x, x)": "--tensorflow 0.12",
    "tf.flags.FLAGS.vocabulary = 1": "--tensorflow 1.4",
    "tf.flags.DEFINE_integer('limit', 1e9, '')": "--tensorflow 1.4",
    "tf.nn.rnn_cell.GRUCell(2, input_size=2)": "--tensorflow 1.1",
    "tf.nn.static_rnn(tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(3)] * 2), [x], dtype='float32')": (
        "--tensorflow 1.0"
    ),
    "tf.random.set_seed": "--tensorflow 2.4",
    "tf.keras.experimental.export_saved_model": "run --original",
    "from tensorflow.python.framework import tensor_like": "run --original",
    "import numpy; numpy.mafromtxt": "run --original",
    "tf.never_there": "",
    "tf.contrib.layers.never_there": "",
    "from tensorflow.python.ops import never_there": "",
    "import numpy; numpy.never_there": "",
    "x._keras_history": "",
}


def install(site, name, source, *said):
    write(site / f"{name}.py", source)
    metadata = "\n".join([f"Name: the-{name}", "Version: 2.0", *said])
    write(site / f"the_{name}-2.0.dist-info" / "METADATA", metadata)
    write(site / f"the_{name}-2.0.dist-info" / "RECORD", f"{name}.py,,")


def test_each_failure_names_its_cure_and_no_other(tmp_path):
    source = f"""
        import contextlib, io, json, tensorflow as tf
        from compat_callbacks.legacy.launch import failures
        x, said = tf.ones([2, 2]), {{}}
        for line in {list(FAILURES)!r}:
            try:
                exec(line)
            except Exception as error:
                with contextlib.redirect_stderr(io.StringIO()) as printed:
                    failures.report(error)
                said[line] = [each for each in printed.getvalue().splitlines() if each.startswith("compat-")]
        print(json.dumps(said))
    """
    said = json.loads(output_of(run_source(tmp_path, source)))
    assert {line: [FAILURES[line] in each for each in said[line]] for line in said} == {
        line: [True] * bool(cure) for line, cure in FAILURES.items()
    }, said


@pytest.mark.parametrize(
    ("said", "is_old"),
    [
        (["Classifier: Programming Language :: Python :: 3.5"], True),
        (["Requires-Python: >=2.7", "Requires-Dist: tensorflow (>=1.7)"], True),
        (["Classifier: Programming Language :: Python :: 3.11"], False),
        (["Requires-Python: >=3.8"], False),
        (["Requires-Dist: tf-keras >=2.14.1"], False),
    ],
)
def test_an_old_package_gets_the_old_names_and_a_later_one_is_offered_them(said, is_old, tmp_path):
    install(tmp_path / "site-packages", "graphs", "from fractions import gcd", *said)
    write(tmp_path / "main.py", "import sys\nsys.path.append('site-packages')\nimport graphs")
    done = run_fresh("main.py", cwd=tmp_path)
    assert (done.returncode == 0, "`--include graphs`" in done.stderr) == (is_old, not is_old), done.stderr


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("import tensorflow_hub; tensorflow_hub.Module", "`pip install tensorflow-hub==0.7.0`"),
        (
            "import graph_kit; graph_kit.Graph().node",
            "2.0 is installed. Try `pip install --no-deps 'graph-kit==1.1'`",
        ),
        ("from graph_kit import gone", "asks for graph-kit==1.1"),
        ("import absent", "asks for absent<3, and it is not installed"),
    ],
)
def test_a_package_that_has_changed_gets_its_old_release_named(line, cure, tmp_path):
    site = tmp_path / "site-packages"
    write(site / "tensorflow_hub.py", "")
    write(site / "graph_kit.py", "class Graph: pass")
    write(site / "graph_kit-2.0.dist-info" / "METADATA", "Name: graph-kit\nVersion: 2.0")
    write(tmp_path / "requirements.txt", "graph-kit==1.1\nabsent<3")
    write(tmp_path / "main.py", f"import sys\nsys.path.append('site-packages')\n{line}")
    assert cure in run_fresh("main.py", cwd=tmp_path).stderr


@pytest.mark.versions
def test_what_python_has_removed_is_there(tmp_path):
    source = """
        import imghdr, imp, pickle, random
        print(imghdr.what(__file__), imp.new_module("made").__name__, random.randint(2, 4 / 2))
        for _ in range(20):  # Python takes a short cut once a line has run
            random.sample({1}, 1)
        print(pickle.loads(pickle.dumps(open))(__file__, "rU").read(1) == "\\n")
    """
    assert output_of(run_fresh(write(tmp_path / "main.py", source), cwd=tmp_path)) == "None made 2\nTrue"
