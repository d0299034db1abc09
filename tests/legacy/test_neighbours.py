"""Old code gets what TensorFlow's neighbours once gave, and libraries keep today's behaviour."""

import json

import numpy as np
import pytest

from compat_callbacks.old_apis import neighbours
from tests.legacy.scripts import DATA, output_of, run, run_source, write
from tests.legacy.test_behaviour import close_to

CASES = DATA / "neighbours"

# Each line goes differently for old code.
PROBES = """
import io, numpy as np, pandas as pd, h5py, scipy.misc, skimage.transform, yaml
from PIL import Image
from sklearn.model_selection import KFold

def changed():
    frame = pd.DataFrame({"a": [1]})
    column = frame["a"]
    column[0] = 2
    return frame.values.tolist()

def look():
    found = []
    for probe in (
        lambda: np.array([[1], [1, 2]]),
        lambda: np.shape([[1], [1, 2]]),
        lambda: int(np.ones(1)),
        lambda: bool(np.ones(0)),
        lambda: int(np.uint8(200) + 100),
        lambda: repr(np.float32(1)),
        lambda: type(np.vstack).__name__,
        lambda: np.ones(1).tostring(),
        lambda: scipy.misc.imresize.__name__,
        lambda: Image.fromarray(np.eye(2, dtype="uint8") * 90).resize((1, 1)).getpixel((0, 0)),
        lambda: skimage.transform.resize(np.ones((2, 2), "uint8"), (1, 1), order=0).dtype,
        lambda: KFold(2, True),
        lambda: pd.DataFrame({"a": [1]}).drop("a", 1).shape,
        lambda: pd.Series([1]).as_matrix(),
        changed,
        lambda: h5py.File("made.h5").mode,
        lambda: yaml.load("1"),
        lambda: __import__("sklearn.grid_search").__name__,
    ):
        try:
            found.append(str(probe()))
        except Exception as error:
            found.append(type(error).__name__)
    return found
"""


@pytest.mark.versions
def test_the_values_are_those_of_the_old_releases(tmp_path, subtests):
    output_of(run(CASES / "cases.py", "found.json", cwd=tmp_path))
    found = json.loads((tmp_path / "found.json").read_text())
    expected = json.loads((CASES / "cases.json").read_text())
    assert found.keys() == expected.keys() and "traceback" not in str(expected)
    for case in expected:
        with subtests.test(case):
            assert found[case] == close_to(expected[case])


@pytest.mark.filterwarnings("ignore")
def test_libraries_keep_todays_behaviour_and_every_row_resolves(tmp_path, monkeypatch):
    write(tmp_path / "site-packages" / "installed.py", PROBES)
    write(tmp_path / "own.py", PROBES)
    names = [*neighbours.FORMER_MODULES, *neighbours.RENAMED, *neighbours.REMOVED]
    source = f"""
        import json, sys
        sys.path.append("site-packages")
        import installed, own
        print(json.dumps([installed.look(), own.look()]))
        for name in {names!r}:
            exec("from %s import %s" % tuple(name.rsplit(".", 1)))
    """
    by_library, by_user = json.loads(output_of(run_source(tmp_path, source)))
    monkeypatch.chdir(tmp_path / "site-packages")
    exec(PROBES, without_run := {})
    assert by_library == without_run["look"]()
    assert [old for old, new in zip(by_user, by_library, strict=True) if old == new] == []


def test_loading_objects_runs_no_code_unless_allowed(tmp_path):
    np.save(tmp_path / "code.npy", np.array([print]))
    source = """
        import numpy as np
        print(np.load("code.npy", allow_pickle=True)[0] is print)
        np.load("code.npy")
    """
    done = run_source(tmp_path, source)
    assert done.stdout == "True\n" and "builtins.print" in done.stderr and "allow_pickle=True" in done.stderr


def test_a_scripts_own_patch_of_a_restored_function_works(tmp_path):
    source = """
        import cloudpickle, pickle, numpy as np
        np.save("code.npy", np.array([print]))
        load = np.load
        np.load = lambda *args, **kwargs: load(*args, allow_pickle=True, **kwargs)
        print(np.load("code.npy")[0] is print)
        np.load = load
        print(np.load is load, pickle.loads(cloudpickle.dumps(lambda: np.vstack([1]).shape))())
    """
    assert output_of(run_source(tmp_path, source)) == "True\nTrue (1, 1)"


def test_converted_functions_and_eager_tensors_count_as_the_users_code(tmp_path):
    source = """
        import numpy as np, tensorflow as tf

        @tf.function
        def size():
            return int(np.ones(1)) + len(np.array([[1], [2, 3]]))

        print(int(size()), int(tf.constant([4])))
    """
    assert output_of(run_source(tmp_path, source, "--mode", "eager")) == "3 4"


def test_tf_keras_gives_losses_in_doubles_as_on_numpy_1(tmp_path):
    source = """
        import json, numpy as np, tensorflow as tf
        model = tf.keras.Sequential([tf.keras.layers.Activation("linear", input_shape=(1,))])
        model.compile("sgd", "mse")
        x, y = np.ones(2), np.zeros(2)
        print(json.dumps([model.fit(x, y, verbose=0).history, model.evaluate(x, y, verbose=0)]))
    """
    assert output_of(run_source(tmp_path, source)) == '[{"loss": [1.0]}, 1.0]'
