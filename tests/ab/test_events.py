"""The recorder fails closed: nothing that it tells goes unjudged, and nothing that it misses goes untold."""

import ast
import subprocess
from pathlib import Path

import pytest

from compat_callbacks.ab.experiment import Experiment, run_experiment
from compat_callbacks.ab.judging.judges import JUDGES
from compat_callbacks.compare.settings import Settings
from compat_callbacks.recording import events
from tests.ab import scripts
from tests.compare.ab_support import fork

RECORDER = Path(events.__file__).parent


def test_each_kind_of_event_is_told_and_has_a_judge():
    sources = "".join(path.read_text() for path in RECORDER.rglob("*.py") if path.name != "events.py")
    sources += (RECORDER.parent / "ab" / "side.py").read_text()
    assert [name for name in events.KINDS if f"events.{name}(" not in sources] == []
    assert [name for name, kind in events.KINDS.items() if not JUDGES.get(kind)] == []


@pytest.mark.slow
def test_the_original_s_python_compiles_the_recorder(original):
    check = "import sys\nfor path in sys.argv[1:]: compile(open(path, 'rb').read(), path, 'exec')"
    subprocess.run([original, "-c", check, *RECORDER.rglob("*.py")], check=True)


def test_the_recorder_is_python_3_7_and_imports_nothing_else_of_ours():
    for path in RECORDER.rglob("*.py"):
        depth = len(path.relative_to(RECORDER).parts)
        imports = [
            n for n in ast.walk(ast.parse(path.read_text(), feature_version=(3, 7))) if hasattr(n, "level")
        ]
        assert all(node.level <= depth and "compat_callbacks" not in str(node.module) for node in imports), (
            path
        )


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        (
            "del tf.compat.v1.Session.__base__._make_callable_from_options",
            "BaseSession has no `_make_callable_from_options`",
        ),
        ("del sys.modules['keras.src.layers.layer']", "layers"),
    ],
)
def test_a_hook_that_cannot_be_placed_forbids_agreement(tmp_path, change, missing):
    (launcher := tmp_path / "launcher.py").write_text(
        f"import sys, tensorflow as tf\n{change}\n"
        "from compat_callbacks.ab.side import main\nsys.exit(main(*sys.argv[1:]))"
    )
    script = str(
        tmp_path / scripts.write_script(tmp_path, "eager", scripts.TINY + "net.train_on_batch(x, x)\n")
    )

    def start(command, environment, output):
        return fork([command[0], launcher, *command[3:]], environment, output)

    comparison = run_experiment(Experiment(script, script, plain_old=True), Settings(), start=start)
    assert comparison.verdict == "nothing in common"
    assert "cannot watch" in comparison.summary and missing in comparison.summary
