"""The judge of each step's loss."""

import math

import pytest

from compat_callbacks.ab.judging.differences import Findings
from compat_callbacks.ab.judging.forward import judge_losses
from compat_callbacks.ab.judging.record import Record
from compat_callbacks.compare.settings import Settings
from compat_callbacks.recording import events
from compat_callbacks.recording.journal import Journal
from compat_callbacks.recording.plan import Plan


def judged(folder, *losses):
    sides, found = [], Findings()
    for name, own in zip("AB", losses, strict=True):
        (folder / name).mkdir()
        plan = Plan(name, f"{name}.py", "plain", [], "/project", str(folder / name), None)
        journal = Journal(plan.journal_file)
        for loss in own:
            journal.add(events.StepTaken(0, [loss], 0.0, {}, []))
        sides.append(Record(plan))
    judge_losses(*sides, Settings(), found)
    return found


@pytest.mark.filterwarnings("error")
def test_a_loss_that_diverges_on_both_sides_gives_a_doubt_and_no_warning(tmp_path):
    found = judged(tmp_path, *[[1.0, math.inf, math.nan]] * 2)
    assert found.doubts == ["the loss is NaN or infinite on both sides at batch 1"]


@pytest.mark.filterwarnings("error")
def test_a_loss_that_diverges_on_one_side_differs(tmp_path):
    found = judged(tmp_path, [1.0, math.inf], [1.0, 2.0])
    assert [(each.kind, each.step) for each in found.differences] == [("loss", 1)]
