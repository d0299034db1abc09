"""Whole scripts: each is migrated, run as plain Python, and held to its original by `ab`."""

import re
from pathlib import Path

import pytest

from compat_callbacks.compare.settings import Settings
from compat_callbacks.old_apis.idioms import STEPS
from tests.compare.ab_support import ab
from tests.migrate.support import findings, migrated

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
KERAS_SCRIPTS = {
    path.stem: path.read_text()
    for path in sorted((DATA / "legacy_scripts").glob("*.py"))
    if "keras" in path.read_text()
}
# What is left for a person: the step from which it is, the idiom, and a part of the line.
LEFT = {
    "custom_layer_with_summaries": [
        ("eager", "graph-summaries", "'widest_gate'"),
        ("eager", "graph-only", "get_session()"),
    ],
    "generator_with_checkpoints": [
        ("keras3", "tensorboard-v2", "update_freq=16"),
    ],
}


def left_at(name, step):
    return [
        (idiom, part) for since, idiom, part in LEFT.get(name, []) if STEPS.index(since) <= STEPS.index(step)
    ]


def edited(text, edits):
    for old, new in edits.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def assert_agree(folder, old, new, **options):
    (folder / "old.py").write_text(old)
    (folder / "new.py").write_text(new)
    result = ab(folder / "old.py", folder / "new.py", cwd=folder, args=["logs"], **options)
    assert result.ok, str(result)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("name", KERAS_SCRIPTS)
def test_a_script_agrees_with_its_original_or_the_lines_left_are_named(tmp_path, name, step):
    text, left = migrated(KERAS_SCRIPTS[name], step)
    numbered = list(enumerate(text.splitlines(), start=1))
    expected = [
        (number, idiom) for idiom, part in left_at(name, step) for number, line in numbered if part in line
    ]
    assert left == sorted(expected)
    by_hand = {
        finding.idiom.name for finding in findings(KERAS_SCRIPTS[name], step) if finding.changes is None
    }
    assert by_hand == {idiom for _, idiom in left}
    assert migrated(text, step)[0] == text
    if not left:
        assert findings(text, step) == []
        assert_agree(tmp_path, KERAS_SCRIPTS[name], text)


@pytest.mark.parametrize("name", KERAS_SCRIPTS)
def test_three_commands_give_what_one_gives(name):
    text = KERAS_SCRIPTS[name]
    for step in STEPS:
        text, _ = migrated(text, step)
    assert text == migrated(KERAS_SCRIPTS[name], "keras3")[0]


def test_the_published_counts():
    published = dict(
        re.findall(r"^\| `(\w+)` \| (\d) of 8 \|", (ROOT / "docs" / "migrate.md").read_text(), re.M)
    )
    assert len(KERAS_SCRIPTS) == 8
    assert published == {step: str(sum(not left_at(name, step) for name in KERAS_SCRIPTS)) for step in STEPS}


HAND_EDITS = {
    "custom_layer_with_summaries": {
        "tf.compat.v1.summary.scalar('widest_gate', tf.reduce_max(gate.logits))": "",
        "tf.compat.v1.keras.backend.get_session().run(gate.logits)": "gate.logits.numpy()",
    },
    "generator_with_checkpoints": {
        "TensorBoard(log_dir, update_freq=16": "TensorBoardV2(log_dir, update_freq=2",
    },
}


@pytest.mark.parametrize("name", HAND_EDITS)
def test_editing_the_named_lines_is_enough(tmp_path, name):
    text, _ = migrated(KERAS_SCRIPTS[name], "keras3")
    without_deleted_summary = Settings(ignore=("widest_gate",))
    assert_agree(
        tmp_path, KERAS_SCRIPTS[name], edited(text, HAND_EDITS[name]), settings=without_deleted_summary
    )


@pytest.mark.parametrize(
    ("path", "step"),
    [
        (DATA / "legacy_scripts" / "session_rnn_summaries.py", "compat"),
        *((path, "keras3") for path in sorted((DATA / "migrate").glob("*.py"))),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_other_kinds_of_script_agree_with_their_originals(tmp_path, path, step):
    text, left = migrated(path.read_text(), step)
    assert left == []
    assert_agree(tmp_path, path.read_text(), text)
