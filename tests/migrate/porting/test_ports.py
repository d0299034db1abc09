"""Each program in tests/data/sessions has what it printed on the real TensorFlow 1.15.5."""

import difflib
import re
import textwrap
from pathlib import Path

import pytest

from compat_callbacks.migrate.porting.port import OldProgram
from compat_callbacks.migrate.porting.refusal import RefusedPortError
from compat_callbacks.recording.journal import JournalReader
from tests.guide.pages import GUIDE, SCRIPTS, blocks
from tests.guide.test_steps import changes
from tests.processes import run_python

SESSIONS = Path(__file__).parents[2] / "data" / "sessions"
OLD = {path.parent.name: path.read_text() for path in sorted(SESSIONS.glob("*/main.py"))}
NUMBER = re.compile(r"-?\d+\.?\d*")
START = """\
import tensorflow as tf
x = tf.placeholder(tf.float32, [None])
w = tf.Variable(1.0)
sess = tf.Session()
sess.run(tf.global_variables_initializer())
"""
# What follows START, and the line and the words of its refusal.
REFUSED = {
    "threads": (
        """
        import threading
        worker = threading.Thread(target=lambda: sess.run(w * x, {x: [1]}))
        worker.start()
        worker.join()
        """,
        7,
        "threads share this graph",
    ),
    "queue": (
        """
        names = tf.train.string_input_producer(["a"])
        """,
        6,
        "read the data with `tf.data`",
    ),
    "half_a_helper": (
        """
        y = tf.placeholder(tf.float32, [None])
        def both(x, y):
            return w * x, w * x - y
        guess, error = both(x, y)
        other_guess, other_error = both(y, x)
        sess.run(guess, {x: [1]})
        """,
        9,
        "does not feed `y`",
    ),
    "second_start": (
        """
        start = tf.global_variables_initializer()
        for turn in range(1):
            sess.run(start)
        """,
        8,
        "initialized again",
    ),
    "start_in_a_function": (
        """
        def start():
            sess.run(tf.global_variables_initializer())
        start()
        sess.run(w.assign(2.0))
        start()
        """,
        7,
        "initialized again",
    ),
    "training_in_one_branch": (
        """
        loss = tf.reduce_sum(w * x)
        train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
        def step(is_training):
            fetches = [loss]
            if is_training:
                fetches.append(train)
            is_training = False
            return sess.run(fetches, {x: [1]})
        step(True)
        """,
        11,
        "only a branch fetches `train`",
    ),
    "method_of_one_subclass": (
        """
        class Base:
            def build(self):
                self.loss = w * x
                self.finish()
        class Plain(Base):
            def finish(self):
                pass
        class Doubled(Base):
            def finish(self):
                self.double()
            def double(self):
                self.loss *= 2
        kind = Plain
        if w is not None:
            kind = Doubled
        model = kind()
        model.build()
        sess.run(model.loss, {x: [1]})
        """,
        16,
        "only some of its classes",
    ),
    "placeholders_made_while_running": (
        """
        class Log:
            def __init__(self):
                self.inputs = {}
                self.doubled = {}
            def show(self, tag):
                if tag not in self.doubled:
                    self.inputs[tag] = tf.placeholder(tf.float32)
                    self.doubled[tag] = 2 * self.inputs[tag]
                sess.run(self.doubled[tag], {self.inputs[tag]: 1})
        Log().show("loss")
        """,
        9,
        "refer to each other",
    ),
    "fetch_as_parameter": (
        """
        def show(tensor):
            print(sess.run(tensor, {x: [1]}))
        double, triple = 2 * x, 3 * x
        show(double)
        show(triple)
        """,
        9,
        "not always given the same",
    ),
}
TEXTS = {
    **OLD,
    **{name: START + textwrap.dedent(text).lstrip() for name, (text, _, _) in REFUSED.items()},
    "guide": (SCRIPTS / "session.py").read_text(),
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    root = tmp_path_factory.mktemp("observed")

    def watch(texts):
        for path, text in texts.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            path.with_name("journal").unlink(missing_ok=True)
        done = run_python(Path(__file__).with_name("observer.py"), *{path.parent for path in texts})
        assert done.returncode == 0, done.stderr

    def observe(texts):
        ((path, text),) = texts.items()
        if path.read_text() != text:
            watch(texts)
        return [JournalReader(path.with_name("journal")).new_events()]

    programs = {name: OldProgram({root / name / "main.py": text}) for name, text in TEXTS.items()}
    watch({path: text for program in programs.values() for path, text in program.instrumented().items()})
    return lambda name: programs[name].port(observe, "# migrated from TensorFlow 1 to keras3")


def text_of(port):
    (text,) = port.texts.values()
    return text


def printed_by(text, folder, *arguments):
    (folder / "main.py").write_text(text)
    done = run_python("main.py", *arguments, cwd=folder)
    assert done.returncode == 0, f"{text}\n{done.stderr}"
    return done.stdout


def assert_same(got, expected, new):
    assert NUMBER.sub("#", got) == NUMBER.sub("#", expected), new
    numbers = [[float(each) for each in NUMBER.findall(text)] for text in (got, expected)]
    assert numbers[0] == pytest.approx(numbers[1], rel=1e-3, abs=1.5e-4), new


def assert_ports(port, name, folder):
    new = text_of(port(name))
    assert not re.search(r"compat\.v1|Session\(|placeholder\(|feed_dict ?=|sess\b", re.sub("#.*", "", new))
    assert all(comment in new for comment in re.findall("# .+", OLD[name]))
    folder.mkdir()
    assert_same(printed_by(new, folder), (SESSIONS / name / "expected.txt").read_text(), new)
    # What the script does with an argument was ported from the source alone.
    if (other := SESSIONS / name / "with_an_argument.txt").exists():
        assert port(name).unreached
        assert_same(printed_by(new, folder, "other"), other.read_text(), new)


# One test, so that only one of the workers has to watch the old programs.
def test_the_ports(port, tmp_path, subtests):
    for name in OLD:
        with subtests.test(f"{name} prints what 1.15 printed"):
            assert_ports(port, name, tmp_path / name)
    for name, (_, line, words) in REFUSED.items():
        with subtests.test(f"{name} is refused"):
            with pytest.raises(RefusedPortError, match=words) as refusal:
                port(name)
            assert refusal.value.line == line
    with subtests.test("a fault of the port's own is a refusal too"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("compat_callbacks.migrate.porting.port.Steps", lambda planning: {}["lost"])
        with pytest.raises(RefusedPortError, match=r"failed with KeyError\('lost'\)"):
            port("top_level")
    with subtests.test("sizes stay arguments"):
        deeper = text_of(port("stacked_class")).replace("main([4, 2])", "main([5, 3, 3])")
        assert "step 3 loss" in printed_by(deeper, tmp_path)
    with subtests.test("a helper with weights becomes a class, and reuse its one object"):
        new = text_of(port("scope_reuse"))
        assert "class Tower:" in new
        assert new.count("Tower()") == 1
    with subtests.test("what no run fetched stays, and is marked"):
        assert "no proof covers it.\ndef unfetched_of(layer):" in text_of(port("changed_settings"))
    with subtests.test("a GPU's memory still grows"):
        assert '["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"\nimport tensorflow' in text_of(
            port("changed_settings")
        )
    with subtests.test("the guide shows the port"):
        (shown,) = blocks((GUIDE / "sessions.md").read_text(), "diff")
        old, new = TEXTS["guide"].splitlines(), text_of(port("guide")).splitlines()
        assert changes(shown.splitlines()) == changes(list(difflib.unified_diff(old, new))[2:]), "\n".join(
            new
        )
