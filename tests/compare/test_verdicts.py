"""A verdict claims no more than the logs show."""

import math

import numpy as np
import pytest

from compat_callbacks import compare_logs
from compat_callbacks.compare import BadInputError
from tests.compare.written_logs import STOCK, TF115, by_name, curve, new_scalar, write_log

FALLING = [1 / (epoch + 1) for epoch in range(100)]
NAN = [math.nan] * 3


@pytest.fixture
def compare(tmp_path):
    return lambda a, b, **options: compare_logs(
        write_log(tmp_path / "a", a), write_log(tmp_path / "b", b), **options
    )


def fit(losses, steps=None):
    return curve("loss", losses, steps) + curve("val_loss", losses, steps)


@pytest.mark.parametrize(
    ("b", "overlap"),
    [
        (fit(FALLING[:1]), "the first 1 of 100 epochs"),
        (curve("epoch_loss", FALLING[:7], scalar=new_scalar), "the first 7 of 100 epochs"),
        (curve("epoch_loss", FALLING[90:], range(90, 100), new_scalar), "the last 10 of 100 epochs"),
        (fit([9, 8]) + fit(FALLING), "the last 1 of 2 fits"),
    ],
)
def test_the_headline_tells_of_a_part(compare, b, overlap):
    comparison = compare(fit(FALLING), b)
    assert comparison.overlap == overlap and not comparison
    assert str(comparison).startswith(f"DIFFER: only {overlap} can be compared;")
    assert str(compare(fit(FALLING), b, partial=True)).startswith(f"AGREE: only {overlap} can be compared;")
    assert not compare(fit(FALLING), b, strict=True).ok


def test_batches_logged_at_other_intervals_are_no_part():
    assert compare_logs(TF115 / "mlp", STOCK / "tf_keras_2.22" / "mlp").overlap is None


def test_the_headline_tells_of_unpaired_runs(tmp_path):
    for run in ("a/x", "a/y", "b/x"):
        write_log(tmp_path / run, fit(FALLING))
    assert compare_logs(tmp_path / "a", tmp_path / "b").overlap == "1 of 2 runs"
    assert not compare_logs(tmp_path / "a", tmp_path / "b")
    assert compare_logs(tmp_path / "a", tmp_path / "b", ignore=["y/*"])


@pytest.mark.parametrize(
    ("b", "gap"),
    [
        (curve("loss", FALLING), "B lacks val_loss;"),
        (curve("epoch_loss", FALLING, scalar=new_scalar), "B lacks val_loss;"),
        (fit(FALLING)[:-1], "B lacks points of val_loss;"),
        (curve("loss", FALLING) + curve("val_loss", [1], [100]), "A lacks points of val_loss;"),
        (fit(FALLING) + curve("reward", [1, 2]), "A lacks reward;"),
    ],
)
def test_a_missing_scalar_agrees_only_in_part(compare, b, gap):
    comparison = compare(fit(FALLING), b)
    assert comparison.verdict == "differ" and gap in comparison.summary and "--partial" in comparison.summary
    assert compare(fit(FALLING), b, partial=True).ok


@pytest.mark.parametrize("tag", ["epoch_learning_rate", "batch_loss", "evaluation_loss_vs_iterations"])
def test_a_scalar_that_only_some_callbacks_write_is_not_missed(compare, tag):
    losses = curve("epoch_loss", FALLING, scalar=new_scalar)
    assert compare(curve("loss", FALLING), losses + curve(tag, [3, 2], scalar=new_scalar)).ok


def test_a_part_that_differs_is_not_accepted(compare):
    assert compare(fit(FALLING), fit([7]), partial=True).verdict == "differ"
    with pytest.raises(BadInputError, match="only one"):
        compare(fit(FALLING), fit(FALLING), partial=True, strict=True)


@pytest.mark.parametrize(
    "shared",
    [
        *(
            curve(tag, [3, 2])
            for tag in ("lr", "train/Learning_Rate", "epoch_lr", "global_step/sec", "epoch")
        ),
        curve("my_knob", [0.5, 0.5]),
    ],
)
def test_shared_settings_are_no_agreement(compare, shared):
    comparison = compare(curve("objective", [2, 1]) + shared, curve("cost", [9, 9]) + shared)
    assert comparison.verdict == "nothing in common"
    assert "--map" in comparison.summary


@pytest.mark.parametrize(
    ("events", "verdict"),
    [
        (fit(NAN), "nothing in common"),
        (curve("cost", [math.inf]), "nothing in common"),
        (fit(NAN) + curve("acc", [0.11, 0.1, 0.1]), "nothing in common"),
        (fit([3, 2, 1]) + curve("precision", NAN), "agree"),
        (fit([3, math.inf, math.nan]), "agree"),
    ],
)
def test_nan_shows_nothing(compare, events, verdict):
    comparison = compare(events, events)
    assert comparison.verdict == verdict
    assert "NaN" in str(comparison)


@pytest.mark.parametrize("tag", ["lr", "epoch_learning_rate", "optimizer/weight_decay"])
@pytest.mark.parametrize("start", [[], [1.0]])
def test_small_rates_differ(compare, tag, start):
    assert compare(curve(tag, [*start, 1e-7]), curve(tag, [*start, 1e-8])).verdict == "differ"


def test_the_rounding_in_a_schedules_tail_agrees(compare):
    angles = np.linspace(0, np.pi, 2000)
    a, b = (curve("lr", 0.05 * (1 + np.cos(angles.astype(dtype)))) for dtype in (np.float32, np.float64))
    assert compare(fit([2, 1]) + a, fit([2, 1]) + b).ok


@pytest.mark.parametrize("second_from", [0, 2])
@pytest.mark.parametrize(("first", "verdict"), [([7] * 4, "differ"), (FALLING[:4], "agree")])
def test_fits_of_different_lengths_are_compared_one_by_one(compare, first, verdict, second_from):
    second = fit([0.1] * 5, range(second_from, second_from + 5))
    comparison = compare(fit(FALLING[:5]) + second, fit(first) + second, partial=True)
    loss = by_name(comparison)["loss"]
    assert (comparison.verdict, loss.points_compared, loss.points_only_in_a) == (verdict, 9, 1)


def test_a_restart_within_the_second_fit_hides_nothing_of_the_first(compare):
    restarted = fit([4, 3, 9]) + fit([2, 1], [2, 3])
    assert compare(fit([5]) + fit([4, 3, 2, 1]), fit([5]) + restarted, strict=True).ok
    assert compare(fit([5]) + fit([4, 3, 2, 1]), fit([6]) + restarted).verdict == "differ"


def test_file_addresses():
    assert compare_logs(f"file://{TF115}/mlp", TF115 / "mlp", strict=True).a.startswith("file://")


def test_other_file_systems():
    import tensorflow as tf

    for path in (TF115 / "text").iterdir():
        tf.io.gfile.makedirs("ram://compared/text")
        tf.io.gfile.copy(str(path), f"ram://compared/text/{path.name}")
    local = compare_logs(TF115 / "text", TF115 / "text")
    assert compare_logs("ram://compared/text/", TF115 / "text").series == local.series
    assert "projector" in {result.kind for result in local.series if result.points_compared}
    for address, problem in [("ram://compared/none", "no such folder"), ("unknown://x", "cannot be read")]:
        with pytest.raises(BadInputError, match=f"^{address}: {problem}"):
            compare_logs(address, TF115 / "text")
