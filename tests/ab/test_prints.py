"""What a script itself prints is compared, and what libraries or the clock add is not."""

import textwrap
import tracemalloc

import pytest

from compat_callbacks.ab.judging.record import Record
from compat_callbacks.ab.results.prints import print_entries
from compat_callbacks.compare.settings import Settings
from compat_callbacks.recording import events
from compat_callbacks.recording.journal import Journal
from compat_callbacks.recording.plan import Plan
from compat_callbacks.recording.results import printed
from tests.compare.ab_support import ab

TRAINING = """
import keras, numpy as np
x = np.random.RandomState(0).rand(8, 3).astype("float32")
model = keras.Sequential([keras.layers.Dense(1, input_shape=(3,))])
model.compile("sgd", "mse")
"""
WAYS_TO_PRINT = """
import io, logging, os, pprint, subprocess, sys, threading
import numpy as np, tensorflow as tf
print("print", N)
sys.stderr.write("stderr %d\\n" % N)
sys.stdout.buffer.write(b"buffer %d\\n" % N)
pprint.pprint({"pprint": N})
logging.getLogger("mine").warning("logging %d", N)
tf.compat.v1.logging.error("tf.logging %d", N)
np.savetxt(sys.stdout, [N], fmt="savetxt %d")
os.system("echo system %d" % N)
subprocess.call(["echo", "subprocess", str(N)])
tf.print("tf.print", N)
tf.compat.v1.Print(0, [N], "tf.Print")
print("begun", end=""); print("", N)
sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
print("rewrapped", N)
os.write(1, b"descriptor %d" % N)
"""
CLOCK_AND_NOISE = """
import datetime, logging, os, sys, tempfile, time, timeit, uuid, warnings
from time import perf_counter
class Tee:
    clock = time.time
    def write(self, text):
        sys.__stdout__.write(text)
    def flush(self):
        pass
sys.stdout = Tee()
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(process)d %(thread)d %(lineno)d %(message)s")
began = sys.stdout.clock()
model.summary(print_fn=lambda line, **_: print(line))
model.fit(x, x[:, :1], batch_size=4, epochs=2, shuffle=False)
warnings.warn(sys.argv[0])
time.sleep(0.2)
assert time.time() - began > 0.2 and type(datetime.datetime.now()) is datetime.datetime
os.kill(os.getpid(), 0)
print(int(1e6 * (time.time() - began)), int(1e6 * perf_counter()), int(1e6 * timeit.default_timer()))
print(datetime.datetime.now().strftime("%f"), datetime.datetime.utcnow(), datetime.datetime.today())
print(time.ctime(), time.strftime("%s"), time.localtime(), int(1e9 * timeit.timeit(lambda: 0, number=9)))
print(os.getpid(), tempfile.mkdtemp(), uuid.uuid4(), __file__, keras.__version__, object())
logging.info("done")
"""


def prints_of(folder, old, new, **options):
    (folder / "old.py").write_text(textwrap.dedent(old))
    (folder / "new.py").write_text(textwrap.dedent(new))
    comparison = ab("old.py", "new.py", cwd=folder, **options)
    return comparison, [entry for entry in comparison.ledger if entry.kind == "prints"]


def test_each_way_to_print_is_seen_with_its_line(tmp_path):
    old, new = "N = 1" + WAYS_TO_PRINT, "\nN = 2" + WAYS_TO_PRINT
    comparison, entries = prints_of(tmp_path, old, new, plain_old=True, keep=str(tmp_path / "kept"))
    assert comparison.verdict == "differ"
    lines = [*range(4, 16), 17]
    assert [(e.name, e.line_b, e.status) for e in entries] == [
        (f"old.py:{line}", f"new.py:{line + 1}", "differs") for line in lines
    ]
    assert entries[0].detail == "A prints 'print 1', and B prints 'print 2'"
    assert sum(entry.count for entry in entries) == len(lines) + 1
    output = (tmp_path / "kept" / "A" / "output.txt").read_text()
    assert all(f"{way} 1" in output for way in ("print", "stderr", "system", "rewrapped", "descriptor"))


@pytest.mark.slow
@pytest.mark.parametrize("on_original", [False, True])
def test_the_clock_and_what_libraries_say_are_no_difference(tmp_path, request, on_original):
    if on_original:
        request.getfixturevalue("original")
    script = TRAINING + CLOCK_AND_NOISE
    comparison, entries = prints_of(tmp_path, script, "\n" + script, original=on_original)
    assert [entry.status for entry in entries] == ["matched"] * 5, str(comparison)
    assert comparison.ok, str(comparison)


def test_what_threads_and_forks_print_is_not_lost(tmp_path):
    script = """
        import multiprocessing, threading
        for kind in (threading.Thread, multiprocessing.get_context("fork").Process):
            worker = kind(target=lambda: print("worker", 1))
            worker.start()
            worker.join()
    """
    _, (entry,) = prints_of(tmp_path, script, script.replace("1", "2"), plain_old=True)
    assert (entry.status, entry.count) == ("not compared", 2)


def record(folder, name, rows, steps=0, is_cut=False):
    """A side that printed these rows of step, line of the script, and text."""
    (folder / name).mkdir()
    plan = Plan(name, f"{name}.py", "plain", [], "/project", str(folder / name), None, steps=steps or None)
    journal, writer = Journal(plan.journal_file), printed.Writer(plan)
    for _ in range(steps):
        journal.add(events.StepTaken(0, [], 0.0, {}, []))
    if is_cut:
        journal.add(events.Cut("by the limit"))
    for step, line, text in rows:
        writer.add(printed.MAIN, step, 1, f"{name}.py:{line}", text + "\n")
    writer.close()
    return Record(plan)


def judged(a, b):
    return {entry.name: entry.status for entry in print_entries(a, b, Settings())}


def test_the_lines_after_a_lost_or_added_one_are_still_compared(tmp_path):
    a = [(0, 1, "start"), (0, 2, "lost"), (0, 3, "loss 0.5"), (0, 4, "[1 2\n 3]"), (0, 5, "end")]
    b = [(0, 1, "start"), (0, 3, "loss 0.7"), (0, 9, "added"), (0, 4, "[1 2 3]"), (0, 5, "fin")]
    assert judged(record(tmp_path, "A", a), record(tmp_path, "B", b)) == {
        **{f"A.py:{line}": "matched" for line in (1, 4)},
        **dict.fromkeys(["A.py:2", "A.py:3", "B.py:9", "A.py:5"], "differs"),
    }


@pytest.mark.parametrize(
    ("lines_b", "steps_b", "is_cut", "status"),
    [(4, 5, True, "matched"), (3, 3, True, "matched"), (4, 5, False, "differs"), (2, 5, True, "differs")],
)
def test_only_a_limit_may_end_one_side_earlier(tmp_path, lines_b, steps_b, is_cut, status):
    rows = [(step, 7, f"step {step}") for step in range(1, 6)]
    a, b = record(tmp_path, "A", rows, 5, is_cut), record(tmp_path, "B", rows[:lines_b], steps_b, is_cut)
    assert judged(a, b) == {"A.py:7": status}


def test_a_lost_print_counts_even_at_the_limit(tmp_path):
    a, b = record(tmp_path, "A", [(5, 7, "epoch 1")], 5, True), record(tmp_path, "B", [], 5, True)
    assert judged(a, b) == {"A.py:7": "differs"}


def test_the_judge_does_not_hold_the_lines(tmp_path):
    count = 20_000
    a, b = (
        record(tmp_path, name, ((0, 1, f"row {n} {last * (n == count - 1)}") for n in range(count)))
        for name, last in (("A", 1), ("B", 2))
    )
    tracemalloc.start()
    (entry,) = print_entries(a, b, Settings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (entry.status, entry.count) == ("differs", count) and peak < 500_000
