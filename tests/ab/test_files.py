"""A side changes none of the user's files, and ends with `ab`."""

import os
import signal
import subprocess
import sys
import time

import pytest

from compat_callbacks.ab.experiment import Experiment, run_experiment
from compat_callbacks.compare.settings import Settings
from tests.ab import scripts
from tests.compare.ab_support import ab

LARGE = b"x" * (2 << 20)
# It reads back all that it does, so it fails if it sees the other side's files or misses its own.
WRITER = """
import glob, os, pathlib, shutil, sqlite3, sys, tempfile
import h5py, numpy as np

outside = pathlib.Path(sys.argv[1])
assert not os.path.exists("cache.npy") and not (outside / "new").exists()
assert [names for _, _, names in os.walk("../outside/data")][-1] == ["image"]
np.save("cache.npy", np.ones(2))
for name in ("small.txt", "large.bin", "../outside/notes.txt", str(outside / "absolute.txt")):
    size = os.path.getsize(name)
    with open(name, "ab") as file:
        file.write(b"more")
    assert pathlib.Path(name).resolve().stat().st_size == size + 4
for name in ("table.txt", "table.gz"):
    np.savetxt(str(outside / name), [1, 2])
    assert np.loadtxt(str(outside / name)).sum() == 3
pathlib.Path("../outside/more/deep/../../saved.index").write_text("new")
assert (outside / "saved.index").read_text() == "new"
os.chmod("../outside/private", 0o700)
sqlite3.dbapi2.connect(outside / "runs.db").execute("create table runs (loss)")
sys.dont_write_bytecode, sys.pycache_prefix = False, None
import helper
with h5py.File(outside / "model.h5", "w") as file:
    file["a"] = [1]
assert list(h5py.File(outside / "model.h5", "r")) == ["a"]
(outside / "new" / "deep").mkdir(parents=True)
(outside / "new" / "deep" / "file").write_text("new")
assert glob.glob(str(outside / "new" / "*" / "*")) and "new" in os.listdir(outside)
os.replace("linked/image", "moved")
shutil.rmtree("backup")
shutil.rmtree(outside / "data")
assert not os.path.exists("backup") and not (outside / "data").exists()
os.chdir(outside)
os.remove("absolute.txt")
with tempfile.NamedTemporaryFile() as file:
    assert os.system(f"test -f {file.name}") == 0
"""
SAVER = """
import os, sys
outside = sys.argv[1]
net.train_on_batch(x, x)
net.save(outside + "/model.h5")
session, saver = tf.compat.v1.keras.backend.get_session(), tf.compat.v1.train.Saver(net.weights)
saver.save(session, outside + "/saved")
saver.restore(session, tf.train.latest_checkpoint(outside))
net.save_weights(outside + "/weights")
net.load_weights(outside + "/weights")
net.load_weights(outside + "/model.h5")
tf.compat.v1.summary.FileWriter(outside + "/events").close()
saver.save(session, outside + "/data/")
tf.io.gfile.rmtree(outside + "/data")
tf.io.gfile.rmtree("../outside/more")
tf.io.gfile.rmtree("linked")
assert not any(map(os.path.exists, (outside + "/data", outside + "/more", "linked")))
with tf.io.gfile.GFile(outside + "/notes.txt", "w") as file:
    file.write("gone")
session.run(tf.io.write_file(outside + "/absolute.txt", "gone"))
assert session.run(tf.io.read_file(outside + "/absolute.txt")) == b"gone"
"""


@pytest.fixture
def project(tmp_path):
    names = "project/small.txt project/backup/epoch outside/notes.txt outside/absolute.txt outside/model.h5"
    names += " outside/table.txt outside/private/file project/__pycache__/other.pyc"
    for name in [*names.split(), "outside/saved.index", "outside/more/deep/file", "outside/data/cats/image"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("a week of training")
    (tmp_path / "project/helper.py").touch()
    (tmp_path / "project/large.bin").write_bytes(LARGE)
    (tmp_path / "project/linked").symlink_to(tmp_path / "outside/data/cats")
    return tmp_path / "project"


def contents(folder):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_nothing_that_a_script_writes_or_deletes_reaches_the_real_files(project, tmp_path_factory):
    (project / "writer.py").write_text(WRITER)
    before, kept = contents(project.parent), tmp_path_factory.mktemp("kept")
    folders = {"old_folder": str(project), "new_folder": str(project), "keep": str(kept)}
    run_experiment(
        Experiment("writer.py", "writer.py", [str(project.parent / "outside")], True, **folders), Settings()
    )
    assert contents(project.parent) == before
    assert (kept / "B/files/large.bin").read_bytes() == LARGE + b"more"
    assert not (kept / "B/files/writer.py").exists()
    assert [path.read_text() for path in (kept / "A/elsewhere").rglob("deep/file")] == ["new"]


@pytest.mark.slow
def test_tensorflows_saves_to_absolute_paths_are_caught(project, original):
    header = "import numpy as np, tensorflow as tf\nfrom tensorflow import keras\n"
    (project / "old.py").write_text(
        f"{header}L, SGD = keras.layers, keras.optimizers.SGD\n{scripts.TINY}{SAVER}"
    )
    before = contents(project.parent)
    experiment = Experiment(
        "old.py", None, [str(project.parent / "outside")], original=True, old_folder=str(project)
    )
    assert run_experiment(experiment, Settings()).ok
    assert contents(project.parent) == before


@pytest.mark.slow
def test_in_place_b_finds_what_a_left(tmp_path):
    body = scripts.TINY + "net.train_on_batch(x, x)\nopen('runs', 'a').write('run ')\n"
    script = scripts.write_script(tmp_path, "graph", body)
    assert ab(script, script, cwd=tmp_path, plain_old=True, in_place=True).ok
    assert (tmp_path / "runs").read_text() == "run run "


@pytest.mark.parametrize("number", [signal.SIGTERM, pytest.param(signal.SIGKILL, marks=pytest.mark.slow)])
def test_ending_ab_ends_its_sides(tmp_path, number):
    """The sides hold the pipe open, so it ends when they do."""
    os.mkfifo(tmp_path / "alive")
    code = f"import _io, time\npipe = _io.open({str(tmp_path / 'alive')!r}, 'wb', 0)\n"
    code += "pipe.write(b'.')\ntime.sleep(200)"
    (tmp_path / "waiting.py").write_text(code)
    command = [sys.executable, "-m", "compat_callbacks", "ab", "--plain-old", "waiting.py", "waiting.py"]
    process = subprocess.Popen(command, cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)})
    with (tmp_path / "alive").open("rb") as pipe:
        assert pipe.read(2) == b".."
        process.send_signal(number)
        began = time.monotonic()
        assert pipe.read() == b"" and time.monotonic() - began < 100
    assert process.wait() != 0
    assert number == signal.SIGKILL or not list(tmp_path.glob("ab-*"))
