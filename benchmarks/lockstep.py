"""What `ab` costs: beside its two plain runs, and in memory and disk for a large model and heavy results."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import REPEATS, print_header, print_row

SMALL = """
x, y = np.random.randn(640, 20).astype("float32"), np.random.randint(0, 4, 640)
hidden = [L.Dense(64, activation="relu", input_shape=(20,)), L.Dropout(0.2)]
net = keras.Sequential([*hidden, L.Dense(4, activation="softmax")])
net.compile(keras.optimizers.Adam(1e-3), "sparse_categorical_crossentropy")
net.fit(x, y, epochs=10, validation_split=0.1, verbose=0)
"""
STEPS = int(os.environ.get("STEPS", "200"))
LARGE = f"""
x = np.random.randn(8 * {STEPS}, 2500).astype("float32")
net = keras.Sequential([keras.Input((2500,)), *(L.Dense(2500, activation="tanh") for _ in range(4))])
net.compile(keras.optimizers.Adam(1e-4), "mse")
net.fit(x, x, batch_size=8, verbose=0)
"""
HEAVY = {
    "a million printed lines": "for line in range(10**6):\n    print('step', line, 'loss', 1 / (1 + line))",
    "100,000 evaluations": "import tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n"
    "session, given = tf.Session(), tf.placeholder(tf.float32)\nvalue = given * tf.range(1000.0)\n"
    "print(sum(session.run(value, {given: turn})[1] for turn in range(10**5)) > 0)",
    "a checkpoint of 1 GB": "import tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n"
    "weights = [tf.Variable(tf.fill([2500, 10000], 1.0 + n), name="
    "'%s%d' % (L.__name__, n)) for n in range(10)]\n"
    "session = tf.Session()\nsession.run(tf.global_variables_initializer())\n"
    "tf.train.Saver().save(session, './model')",
}
OURS = [sys.executable, "-m", "compat_callbacks"]


def write_pair(folder: Path, body: str) -> None:
    for name, line in (("old.py", "from tensorflow import keras"), ("new.py", "import keras")):
        (folder / name).write_text(f"import numpy as np\n{line}\nL = keras.layers\n{body}")


def memory_of(pid: int) -> int:
    """Of a process and all below it, in bytes. A page that they share counts once. Needs Linux."""
    folder = Path("/proc", str(pid))
    try:
        own = sum(map(int, re.findall(r"^Pss: +(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE)))
        children = (folder / "task" / str(pid) / "children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):  # it has just ended
        return 0
    return 1024 * own + sum(memory_of(int(child)) for child in children)


def size_of(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # a side has just deleted it
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def run(command: list[str], folder: Path, watches_size: bool) -> tuple[float, ...]:
    """Seconds, CPU seconds, and peaks in MB: the largest process, all processes, and the scratch folder."""
    scratch = Path(tempfile.mkdtemp(dir=folder.parent))
    began, memory, disk = time.perf_counter(), 0, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, env={**os.environ, "TMPDIR": str(scratch)}, **quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if watches_size:  # this takes time itself
            memory, disk = max(memory, memory_of(process.pid)), max(disk, size_of(scratch))
        time.sleep(0.05)
    if ended[1]:
        raise SystemExit(f"{' '.join(command)} failed")
    usage = ended[2]
    sizes = (size / 1e6 for size in (1024 * usage.ru_maxrss, memory, disk))
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, *sizes


def measure(title: str, body: str, repeats: int, watches_size: bool) -> None:
    commands = {
        "A alone": [*OURS, "run", "old.py"],
        "B alone": [sys.executable, "new.py"],
        "`ab`": [*OURS, "ab", "old.py", "new.py"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "project")
        folder.mkdir()
        write_pair(folder, body)
        rounds = [
            [run(command, folder, watches_size) for command in commands.values()] for _ in range(repeats)
        ]
    a, b, both = costs = [
        list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    ]
    sizes = ("largest process", "all processes", "scratch on disk") if watches_size else ()
    print_header(title, "time", "CPU time", *sizes)
    for label, (seconds, cpu, *peaks) in zip(commands, costs, strict=True):
        print_row(label, f"{seconds:.1f} s", f"{cpu:.1f} s", *(f"{mb:.0f} MB" for mb in peaks[: len(sizes)]))
    print_row("`ab` over A and B", *(f"{both[i] / (a[i] + b[i]):.2f}" for i in range(2)), *[""] * len(sizes))


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["small", "large", "heavy"]
    if "small" in chosen:
        measure("1,600 weights, 180 steps", SMALL, REPEATS, watches_size=False)
    if "large" in chosen:
        measure(f"25 million weights, {STEPS} steps", LARGE, 1, watches_size=True)
    for title, body in HEAVY.items() if "heavy" in chosen else ():
        measure(title, body, 1, watches_size=True)
