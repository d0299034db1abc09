"""What a script itself prints is compared, and what libraries or the clock add is not."""

import textwrap
import tracemalloc

import keras
import numpy as np
import pytest
import tensorflow as tf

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


TIMED = """
import time
began = time.time()
for turn in range(2):
    time.sleep(0.01)
    # more
    took = time.time() - began; print("%d us" % (1e6 * took))
    print("%d ms" % (1e3 * took))
"""


@pytest.mark.slow
def test_more_readings_of_the_clock_do_not_shift_a_duration_and_another_unit_still_differs(tmp_path):
    new = TIMED.replace("# more", "seen = time.time(); time.sleep(0.01)")
    new = new.replace("began = time.time()", "began = time.time()  # reworded").replace("1e3", "1e6")
    _, entries = prints_of(tmp_path, TIMED, new, plain_old=True, allow=["prints:old.py:8"])
    assert [entry.status for entry in entries] == ["matched", "allowed"]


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


def printing(folder, name, *things):
    rows = [(0, 1, row) for row in " ".join(map(str, things)).split("\n")]
    return record(folder, name, [*rows, (0, 2, "the next line")])


def node(shape, dtype="float32", name="MatMul_1"):
    with tf.Graph().as_default():
        return tf.compat.v1.placeholder(dtype, shape, name)


# As TensorFlow 1.15 prints them.
OLD_TENSOR = 'Tensor("add:0", shape=(?, 1), dtype=float32)'
OLD_VARIABLE = "<tf.Variable 'layer1/W:0' shape=(2, 3, 40) dtype=float32_ref>"
VALUES = np.random.RandomState(0).rand(2, 3, 40).astype("float32")


@pytest.mark.parametrize(
    ("things", "is_same"),
    [
        (lambda: ([OLD_TENSOR], [node([None, 1])]), True),
        (lambda: ([OLD_TENSOR], [tf.TensorSpec([None, 1])]), True),
        (lambda: ([OLD_TENSOR], [keras.Input((1,))]), True),
        (lambda: ([node(None, name="x")], [node(None)]), True),
        (lambda: ([[node([2, 3, 40])] * 2, 0.5], [[tf.constant(VALUES)] * 2, tf.constant(0.5)]), True),
        (lambda: ([node([1], "string")], [tf.constant(["a > 'b')"])]), True),
        (lambda: ([OLD_VARIABLE, node([2, 3, 40])], [tf.Variable(VALUES), tf.constant(VALUES)]), True),
        (lambda: ([OLD_VARIABLE], [keras.Variable(VALUES)]), True),
        (lambda: ([OLD_TENSOR], [node([None, 2])]), False),
        (lambda: ([OLD_TENSOR], [node([4, 1])]), False),
        (lambda: ([OLD_TENSOR], [node(None)]), False),
        (lambda: ([OLD_TENSOR], [node([None, 1], "float64")]), False),
        (lambda: ([OLD_TENSOR], [node([None, 1])] * 2), False),
        (lambda: ([OLD_VARIABLE], [tf.constant(VALUES)]), False),
        (lambda: ([OLD_VARIABLE], [tf.Variable(VALUES[:1])]), False),
        (lambda: ([OLD_VARIABLE, 0.5], [tf.Variable(VALUES), 0.6]), False),
        (lambda: ([OLD_TENSOR, tf.constant(1)], [node([None, 1]), tf.constant(2)]), False),
        (lambda: ([OLD_TENSOR, tf.Variable(VALUES)], [node([None, 1]), tf.Variable(2 * VALUES)]), False),
        (lambda: ([tf.constant([1.0])], [node([1])]), False),
    ],
)
def test_a_tensor_that_a_only_describes_is_compared_by_its_shape_and_dtype(tmp_path, things, is_same):
    in_a, in_b = things()
    statuses = judged(printing(tmp_path, "A", *in_a), printing(tmp_path, "B", *in_b))
    assert (statuses["A.py:1"], statuses["A.py:2"]) == ("matched" if is_same else "differs", "matched")
    assert len(statuses) == 2 or not is_same


@pytest.mark.slow
def test_the_placement_that_tensorflow_logs_is_no_print(tmp_path):
    old = """
        import tensorflow as tf
        total = tf.Variable([[2.0]]) + 1
        print(total, tf.global_variables())
        session = tf.Session(config=tf.ConfigProto(log_device_placement=True))
        session.run(tf.global_variables_initializer())
        print("add: (Add): /job:localhost/replica:0/task:0/device:CPU:0")
    """
    new = "import tensorflow as tf\nweight = tf.Variable([[2.0]])\nprint(weight + 1, [weight])"
    _, entries = prints_of(tmp_path, old, new, allow=["prints:old.py:7"])
    assert [(e.name, e.status) for e in entries] == [("old.py:4", "matched"), ("old.py:7", "allowed")]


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
