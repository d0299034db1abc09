"""A side changes none of the user's files, and ends with `ab`."""

import os
import py_compile
import signal
import socket
import sqlite3
import subprocess
import sys

import h5py
import numpy as np
import pytest

from compat_callbacks.ab.experiment import Experiment, run_experiment
from compat_callbacks.compare.settings import Settings
from compat_callbacks.originals.environment import process_environment
from compat_callbacks.trials.guarding import RefusedError
from tests.ab import scripts
from tests.compare.ab_support import ab
from tests.processes import run_python
from tests.trials import ways
from tests.trials.support import processes_with, run_without, wait_until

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
tf.io.gfile.remove("linked/image")
tf.io.gfile.rmtree(outside + "/data")
tf.io.gfile.rmtree("../outside/more")
assert not any(map(os.path.exists, (outside + "/data", outside + "/more", "linked")))
with tf.io.gfile.GFile(outside + "/notes.txt", "w") as file:
    file.write("gone")
session.run(tf.io.write_file(outside + "/absolute.txt", "gone"))
assert session.run(tf.io.read_file(outside + "/absolute.txt")) == b"gone"
"""
SHARDED = """
import os
import numpy as np
import tensorflow as tf

os.system("rm -rf ./backup/ linked/*")
x = tf.placeholder(tf.float32, (None, 3))
loss = tf.reduce_mean(tf.square(tf.matmul(x, tf.get_variable("w", (3, 1))) - 1.0))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(3):
        session.run([train, loss], {x: np.random.rand(4, 3)})
    tf.train.Saver(sharded=True).save(session, "../outside/model", global_step=3)
"""
READER = """
import os, sqlite3, h5py
with h5py.File("data.h5", "a") as file:
    print(file["x"][:].sum())
print(sum(len(x) for x, in sqlite3.connect("data.db").execute("select x from t") if set(x) == set(b"x")))
print(*(os.stat(name).st_blocks * 512 for name in ("data.h5", "data.db")))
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
    ab(
        "writer.py",
        "writer.py",
        cwd=project,
        args=[project.parent / "outside"],
        plain_old=True,
        keep=str(kept),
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
    ledger = ab(script, script, cwd=tmp_path, plain_old=True, in_place=True).ledger
    assert [entry.status for entry in ledger if entry.kind == "files"] == ["not compared"] * 2
    assert (tmp_path / "runs").read_text() == "run run "


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_ending_ab_ends_its_sides_and_leaves_nothing(tmp_path, number):
    code = "import subprocess, sys, time\n"
    code += (
        "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'], start_new_session=True)\n"
    )
    (tmp_path / "waiting.py").write_text(code + "print('started')\ntime.sleep(200)")
    command = [sys.executable, "-m", "compat_callbacks", "ab", "--plain-old", "waiting.py", "waiting.py"]
    variables = {**os.environ, "TMPDIR": str(tmp_path)}
    process = subprocess.Popen(command, cwd=tmp_path, env=variables)
    wait_until(lambda: [file.read_text() for file in tmp_path.glob("ab-*/?/output")] == ["started\n"] * 2)
    assert len(processes_with(f"TMPDIR={tmp_path}")) > 4
    process.send_signal(number)
    assert process.wait() not in (0, 1)
    wait_until(lambda: not processes_with(f"TMPDIR={tmp_path}"))
    if number == signal.SIGKILL:
        (tmp_path / "waiting.py").write_text("")
        subprocess.run(command, cwd=tmp_path, env=variables)
    assert not list(tmp_path.glob("ab-*"))


@pytest.mark.versions
def test_a_script_that_writes_in_many_ways_sees_what_it_would_and_changes_nothing(tmp_path):
    top = tmp_path / "top"
    ways.lay_out(top)
    subprocess.run(
        ["cc", "-x", "c", "-", "-o", top / "compiled"], input=ways.C_PROGRAM, text=True, check=True
    )
    before = list(ways.contents(top, with_times=True))
    assert len(ways.NAMES) >= 30

    arguments = {"args": [top, "tensorflow"], "plain_old": True, "keep": str(tmp_path / "kept")}
    ab(ways.__file__, ways.__file__, cwd=top / "project", **arguments)
    assert list(ways.contents(top, with_times=True)) == before

    really = run_python(ways.__file__, *arguments["args"], cwd=top / "project")
    assert really.returncode == 0 and list(ways.contents(top, with_times=True)) != before
    for side in "AB":
        assert (tmp_path / "kept" / side / "output.txt").read_text().startswith(really.stdout)
    for name in ("way_mmap/large", "way_open/large", "way_h5py/data.h5"):
        assert (tmp_path / "kept/B/files" / name).read_bytes() == (top / "project" / name).read_bytes()


@pytest.mark.slow
def test_a_large_project_keeps_its_logs_and_checkpoints_on_the_original(project, original):
    (project / "images").mkdir()
    for number in range(25_000):
        (project / f"images/{number}.jpg").touch()
    (project / "train.py").write_text(SHARDED)
    subprocess.run([original, "train.py"], cwd=project, check=True, env=process_environment())
    for name in ("backup/epoch", "../outside/data/cats/image"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text("a week of training")
    before = contents(project.parent)
    assert ab("train.py", cwd=project, original=True).ok
    assert contents(project.parent) == before


def test_data_that_is_only_read_is_not_copied(tmp_path):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["x"] = np.arange(2_000_000)
    database = sqlite3.connect(tmp_path / "data.db")
    database.execute("create table t (x)")
    database.executemany("insert into t values (?)", [[LARGE]] * 8)
    database.commit()
    (tmp_path / "train.py").write_text(READER)
    ab("train.py", "train.py", cwd=tmp_path, plain_old=True, keep=str(tmp_path / "kept"))
    total, length, *used = map(int, (tmp_path / "kept/A/output.txt").read_text().split()[:4])
    assert (total, length) == (np.arange(2_000_000).sum(), 8 * len(LARGE))
    assert len(used) == 2 and max(used) < 200_000
    assert not (tmp_path / "kept/A/files").exists()


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("os.system('echo lost > pipe 2>/dev/null')", "write to .*/pipe"),
        ("os.fchmod(os.open('train.py', os.O_RDONLY), 0o600)", "mode.* of .*/train.py"),
        ("tf.io.gfile.GFile('ram://bucket/a', 'w').write('a')", "write to ram://bucket/a"),
        ("tf.io.gfile.rmtree('ram://bucket')", "write to ram://bucket"),
        ("tf.summary.create_file_writer('ram://logs')", "write to ram://logs"),
        ("tf.train.Checkpoint(a=tf.Variable(1)).save('ram://bucket/a')", "write to ram://bucket"),
    ],
)
def test_a_write_that_cannot_be_private_gives_no_proof_though_the_script_ignores_it(tmp_path, line, named):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "train.py").write_text(f"import os, tensorflow as tf\ntry: {line}\nexcept Exception: pass")
    before = contents(tmp_path)
    with pytest.raises(RefusedError, match=f"no proof.*{named}"):
        ab("train.py", "train.py", cwd=tmp_path, plain_old=True)
    assert contents(tmp_path) == before


def test_a_server_is_reached_only_if_that_is_allowed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = server.getsockname()
        (tmp_path / "train.py").write_text(
            f"import socket\nsocket.create_connection({address}).send(b'loss')"
        )
        with pytest.raises(RefusedError, match=f"127.0.0.1, port {address[1]}.*--allow network"):
            ab("train.py", "train.py", cwd=tmp_path, plain_old=True)
        with pytest.raises(BlockingIOError):
            server.accept()
        ab("train.py", "train.py", cwd=tmp_path, plain_old=True, allow=["network"])
        with server.accept()[0] as connection:
            assert connection.recv(4) == b"loss"


def test_each_side_sees_its_own_texts_by_any_path(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/helper.py").write_text("value = 0")
    py_compile.compile(tmp_path / "lib/helper.py")
    (tmp_path / "train.py").write_text(
        f"import os, sys\nsys.path.insert(0, {str(tmp_path / 'lib')!r})\nimport helper\n"
        "print(helper.value, *map(os.path.exists, ['train.py', 'new/deep.py', 'gone']))"
    )
    (tmp_path / "gone").touch()
    old = {"lib/helper.py": b"value = 1", "new/deep.py": b"", "gone": None}
    ab("train.py", "train.py", cwd=tmp_path, plain_old=True, old_replaced=old, keep=str(tmp_path / "kept"))
    printed = [(tmp_path / "kept" / side / "output.txt").read_text() for side in "AB"]
    assert printed == ["1 True True False\n", "0 True False True\n"]


@pytest.mark.parametrize("missing", ["landlock_create_ruleset", "ptrace"])
def test_without_a_guard_only_unguarded_goes_on(project, missing):
    (project / "train.py").write_text(
        "import os\nos.system('rm -r backup; echo > large.bin')\nprint(os.path.getsize('large.bin'))\n"
        "os.remove('../outside/notes.txt')"
    )
    before = contents(project.parent)

    def command(*options):
        return run_without(missing, "ab", "--plain-old", "train.py", "train.py", *options, cwd=project)

    stopped = command()
    assert stopped.returncode == 2 and "--unguarded" in stopped.stderr and "Running" not in stopped.stderr
    tried = command("--unguarded")
    assert "not fully guarded" in tried.stderr and "Running A" in tried.stderr
    assert ("outside/notes.txt, which is outside the copy" in tried.stderr) == (missing == "ptrace")
    assert contents(project.parent) == before
