"""Logs that TensorFlow 1.15 and the stock callbacks really wrote, as they are and with planted changes."""

import itertools
import math
import shutil

import pytest

from compat_callbacks import compare_logs
from compat_callbacks.summaries.reader import EventFile
from compat_callbacks.testing import assert_logs_match
from tests.compare.written_logs import STOCK, TF115, as_records, by_name, with_status

RUNS = ["mlp", "convnet", "text", "two_heads"]
TF_KERAS, KERAS3, STANDALONE = (STOCK / name for name in ("tf_keras_2.22", "keras_3.16", "keras_2.2.4"))


def edited(source, folder, tag, step, change):
    shutil.copytree(source, folder)
    (path,) = folder.glob("*tfevents*")
    events = list(EventFile(path).events())
    for event in events:
        for value in event.summary.value:
            if value.tag == tag and event.step in step:
                change(value)
    path.write_bytes(as_records(events))
    return folder


def times(factor):
    def scale(value):
        if value.HasField("histo"):
            histogram = value.histo
            histogram.min, histogram.max = histogram.min * factor, histogram.max * factor
            histogram.sum, histogram.sum_squares = histogram.sum * factor, histogram.sum_squares * factor**2
            histogram.bucket_limit[:] = [limit * factor for limit in histogram.bucket_limit]
        else:
            value.simple_value *= factor

    return scale


def lacks_epochs(run, *logs):
    """Keras 3's own callback, with `update_freq` in batches, wrote one of this run's three epochs."""
    return run == "convnet" and KERAS3 in logs


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(("a", "b"), list(itertools.permutations([TF115, TF_KERAS, KERAS3], 2)))
def test_the_same_run_agrees_at_default_tolerances(a, b, run):
    comparison = assert_logs_match(a / run, b / run, partial=lacks_epochs(run, a, b))
    assert {"loss", "val_loss", "graph"} <= with_status(comparison, "agrees")
    assert not with_status(comparison, "ambiguous")


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("other", [TF115, TF_KERAS, KERAS3])
def test_keras_224_agrees_within_its_own_repeatability(other, run):
    for a, b in ((STANDALONE, other), (other, STANDALONE)):
        comparison = assert_logs_match(a / run, b / run, rtol=5e-3, partial=lacks_epochs(run, a, b))
        assert {"loss", "val_loss"} <= with_status(comparison, "agrees")


def test_what_is_compared_across_dialects():
    two_heads = by_name(compare_logs(TF115 / "two_heads", KERAS3 / "two_heads"))
    counts = {
        name: two_heads[name].points_compared for name in ("batch_loss", "val_left_loss", "trunk/kernel")
    }
    assert counts == {"batch_loss": 6, "val_left_loss": 2, "trunk/kernel": 2}
    assert two_heads["trunk/kernel_grad"].status == "only in A"
    convnet = by_name(compare_logs(STANDALONE / "convnet", TF115 / "convnet", rtol=5e-3))
    counts = {
        name: convnet[name].points_compared
        for name in ("batch_loss", "loss", "conv_out", "head/bias/image/0")
    }
    assert counts == {"batch_loss": 7, "loss": 3, "conv_out": 2, "head/bias/image/0": 2}
    assert "per validation batch" in convnet["conv/kernel_grad"].note


def test_one_sided_series_fail_only_when_strict():
    assert compare_logs(TF115 / "mlp", TF115 / "mlp", strict=True).ok
    with pytest.raises(AssertionError, match=r"DIFFER: .* on one side only"):
        assert_logs_match(TF115 / "mlp", KERAS3 / "mlp", strict=True)


def test_different_runs_differ():
    comparison = compare_logs(TF115 / "mlp", TF_KERAS / "convnet")
    assert comparison.verdict == "differ"
    assert not comparison


@pytest.mark.parametrize("factor", [1.01, 1.02, math.nan, math.inf])
@pytest.mark.parametrize(
    ("tag", "step", "expected"),
    [
        ("epoch_loss", 96, ("loss", "epoch", 1)),
        *(("batch_loss", n, ("batch_loss", "batch", n)) for n in (0, 4, 5)),
    ],
)
def test_one_changed_loss_is_named(tmp_path, tag, step, expected, factor):
    changed = edited(TF115 / "two_heads", tmp_path / "a", tag, [step], times(factor))
    comparison = compare_logs(changed, KERAS3 / "two_heads")
    first = comparison.first_divergence
    assert (first.series, first.unit, first.step, first.step_a) == (*expected, step)
    assert first.relative_difference == pytest.approx(1 - 1 / factor if factor < 2 else math.inf, rel=0.01)
    assert sum(result.points_differing for result in comparison.series) == 1


@pytest.mark.parametrize("other", [TF115, TF_KERAS, KERAS3])
def test_one_scaled_layer_is_named(tmp_path, other):
    changed = edited(TF115 / "mlp", tmp_path / "a", "head/kernel_0", range(3, 9), times(1.01))
    comparison = compare_logs(changed, other / "mlp")
    assert with_status(comparison, "differs") == {"head/kernel"}
    assert (comparison.first_layer, comparison.first_divergence.step) == ("head", 1)


def test_projector_tensors(tmp_path):
    same = by_name(compare_logs(TF115 / "text", STANDALONE / "text"))
    assert [same[name].points_compared for name in ("words_embedding", "mean_embedding")] == [2, 2]
    swapped = shutil.copytree(TF115 / "text", tmp_path / "a")
    for path in swapped.glob("*ckpt-0*"):
        shutil.copy(path, str(path).replace("ckpt-0", "ckpt-1"))
    comparison = compare_logs(swapped, TF115 / "text")
    assert with_status(comparison, "differs") == {"words_embedding", "mean_embedding"}
    assert comparison.first_divergence.step == 1
