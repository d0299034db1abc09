"""`run SCRIPT` behaves as `python SCRIPT` does."""

import os
import signal
import subprocess
import sys

import pytest

from tests.legacy.scripts import last_words, output_of, run, run_fresh, run_source, write

FACTS = """
    import pickle, sys, sibling
    class Thing: pass
    print(sys.argv, __name__, __file__, __package__, sys.path[0], sibling.VALUE, sys.stdin.read())
    print(type(pickle.loads(pickle.dumps(Thing()))), sys.modules["__main__"].Thing is Thing)
    print("tensorflow" in sys.modules, "numpy" in sys.modules)
"""


def as_python(*arguments, cwd, **options):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, **options)


@pytest.mark.parametrize("target", [["my code/main.py"], ["-m", "package.main"], ["-m", "package"]])
def test_a_script_sees_what_python_shows_it(target, tmp_path):
    for path in ("my code/main.py", "package/main.py", "package/__main__.py"):
        write(tmp_path / path, FACTS)
    for folder in (tmp_path, tmp_path / "my code"):
        write(folder / "sibling.py", f"VALUE = {folder.name!r}")
    command = [*target, "--mode", "x", "--", "-h"]
    ours, pythons = (start(*command, cwd=tmp_path, input="typed") for start in (run_fresh, as_python))
    assert output_of(ours) == output_of(pythons)


@pytest.mark.parametrize(
    "source",
    [
        b"raise SystemExit(3)",
        b"raise SystemExit('why')",
        b"import broken",
        b"def f(:\n",
        b"import os, signal, time; os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)",
        b"import atexit; atexit.register(print, 'last'); raise KeyboardInterrupt",
        b"\xef\xbb\xbfprint('BOM')\r\nprint(2)\r\n",
        b"# coding: latin-1\nprint(ord('\xe9'))",
    ],
)
def test_a_script_ends_as_under_python(source, tmp_path):
    (tmp_path / "script.py").write_bytes(source)
    write(tmp_path / "broken.py", "1 / 0")
    ours, pythons = (start("script.py", cwd=tmp_path) for start in (run_fresh, as_python))
    assert (ours.returncode, ours.stdout, ours.stderr) == (pythons.returncode, pythons.stdout, pythons.stderr)
    assert (ours.returncode == -signal.SIGINT) == (b"KeyboardInterrupt" in source)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a SCRIPT"),
        (["absent.py"], "absent.py"),
        (["-m", "absent.main"], "No module named absent.main"),
        (["book.ipynb"], "can't open file"),
        (["--tensorflow", "2.16", "script.py"], "from 0.12 to 2.15"),
        (["--tensorflow", "2.3", "--keras", "2.2.4", "script.py"], "did not run on"),
        (["--include", "my-package", "script.py"], "'my-package' is not a name"),
        (["--include", "absent", "script.py"], "--include absent"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause, tmp_path):
    write(tmp_path / "script.py", "raise SystemExit(1)")
    done = run_fresh(*arguments, cwd=tmp_path)
    assert done.returncode != 0
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("line", ["print 'hi'", "raise ValueError, 'x'", "xrange(3)", "import cPickle"])
def test_python_2_is_named_where_it_was_ruled_out(line, tmp_path):
    script = write(tmp_path / "script.py", f"\n{line}\n")
    advice = run_fresh("--python", 3, script, cwd=tmp_path).stderr.splitlines()[-1]
    assert f"{script}:2 is Python 2" in advice
    assert "--python 2" in advice and "explain python2-syntax" in advice


def test_children_get_the_layer(tmp_path):
    write(tmp_path / "worker.py", "import numpy; print(numpy.float('4'))")
    source = """
        import multiprocessing, subprocess, sys

        def old_name(text):
            import numpy as np
            return np.float(text)

        def old_keras(_):
            import keras, tensorflow as tf
            return keras.__version__, keras.layers.Dense(1).name, tf.executing_eagerly()

        if __name__ == "__main__":
            for method, work in (("fork", old_name), ("forkserver", old_name), ("spawn", old_keras)):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(work, ["2"]), flush=True)
            subprocess.run([sys.executable, "worker.py"])
    """
    done = run_fresh(write(tmp_path / "script.py", source), cwd=tmp_path)
    assert output_of(done).splitlines() == ["2.0", "2.0", "('2.2.4', 'dense_1', False)", "4.0"]


@pytest.mark.versions
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, workers start as this Python starts them")
@pytest.mark.parametrize("choice", ["", "multiprocessing.set_start_method('fork')"])
def test_workers_are_forked_as_on_python_3_7(tmp_path, choice):
    source = f"""
        import multiprocessing
        {choice}
        print("top", flush=True)
        worker = multiprocessing.Process(target=lambda: print("worked"))
        worker.start()
        worker.join()
    """
    assert output_of(run_fresh(write(tmp_path / "script.py", source), cwd=tmp_path)) == "top\nworked"


def test_a_child_still_runs_its_own_sitecustomize(tmp_path):
    write(tmp_path / "site" / "sitecustomize.py", "print('customized')")
    script = write(
        tmp_path / "script.py", "import subprocess, sys; subprocess.run([sys.executable, '-c', ''])"
    )
    done = run_fresh(script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    assert output_of(done).split() == ["customized"] * 2


def test_installed_packages_get_the_old_names_only_when_included(tmp_path):
    write(tmp_path / "site-packages" / "old_addon.py", "import tensorflow as tf\nLOG = tf.log")
    write(
        tmp_path / "elsewhere" / "helper.py", "import importlib\ntf = importlib.import_module('tensorflow')"
    )
    source = """
        import sys
        sys.path += ["site-packages", "elsewhere"]
        import helper
        print(helper.tf.placeholder.__name__, flush=True)
        import old_addon
        print(old_addon.LOG.__name__)
    """
    script = write(tmp_path / "own" / "script.py", source)
    refused = run(script, cwd=tmp_path)
    assert refused.stdout == "placeholder\n"
    assert "--include old_addon" in last_words(refused)
    assert output_of(run("--include", "old_addon", script, cwd=tmp_path)).split() == ["placeholder", "log"]


def test_an_assignment_reaches_keras_and_can_be_undone(tmp_path):
    source = """
        from unittest import mock
        import tensorflow.python.keras.backend as K
        from tf_keras.src import backend
        with mock.patch.object(K, "get_uid", lambda prefix: 7):
            print(backend.get_uid("x"), K.get_uid("x"))
        print(backend.get_uid("x"))
    """
    assert output_of(run_source(tmp_path, source)).split() == ["7", "7", "1"]


def test_numpy_from_a_star_import_has_its_old_names(tmp_path):
    assert output_of(run_source(tmp_path, "from keras.callbacks import *\nprint(np.float('2'))")) == "2.0"
