"""What `ab` costs: beside its two plain runs, and in memory and disk for a large model."""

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


def run(command: list[str], folder: Path, watches_size: bool) -> tuple[float, ...]:
    """Seconds, CPU seconds, and peaks in MB: the largest process, all processes, and the trace."""
    scratch = Path(tempfile.mkdtemp(dir=folder.parent))
    began, memory, disk = time.perf_counter(), 0, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, env={**os.environ, "TMPDIR": str(scratch)}, **quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with contextlib.suppress(FileNotFoundError):  # a side has just deleted it
            disk = max(disk, sum(file.stat().st_size for file in scratch.glob("ab-*/trace/*")))
        if watches_size:  # this takes time itself
            memory = max(memory, memory_of(process.pid))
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
    sizes = ("largest process", "all processes", "trace on disk") if watches_size else ()
    print_header(title, "time", "CPU time", *sizes)
    for label, (seconds, cpu, *peaks) in zip(commands, costs, strict=True):
        print_row(label, f"{seconds:.1f} s", f"{cpu:.1f} s", *(f"{mb:.0f} MB" for mb in peaks[: len(sizes)]))
    print_row("`ab` over A and B", *(f"{both[i] / (a[i] + b[i]):.2f}" for i in range(2)), *[""] * len(sizes))


if __name__ == "__main__":
    if "large" not in sys.argv:
        measure("1,600 weights, 180 steps", SMALL, REPEATS, watches_size=False)
    if "small" not in sys.argv:
        measure(f"25 million weights, {STEPS} steps", LARGE, 1, watches_size=True)
