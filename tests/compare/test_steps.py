"""One simulated training, logged as each dialect would, has to land on one axis."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compat_callbacks import compare_logs
from tests.compare.written_logs import by_name, curve, new_scalar, old_scalar, write_log

DIALECT_PAIRS = list(itertools.permutations(["standalone", "v1", "v2"], 2))


def log_training(folder, dialect, losses, sizes, every=1, validate=True, first_epoch=0):
    """`losses` has a row for each epoch. `every` counts batches, and 0 logs epochs only."""
    train, validation, samples, batch = [], [], 0, 0
    for epoch, row in enumerate(losses, first_epoch):
        means = np.cumsum(np.float32(row * sizes), dtype=np.float32) / np.cumsum(sizes, dtype=np.float32)
        for loss, mean, size in zip(row, means, sizes, strict=True):
            samples, batch = samples + size, batch + 1
            if every and batch % every == 0:
                written = {
                    "standalone": (old_scalar, "loss", samples, loss),
                    "v1": (old_scalar, "batch_loss", batch - 1, loss),
                    "v2": (new_scalar, "batch_loss", batch, mean),
                }[dialect]
                train.append(written[0](*written[1:]))
        if dialect == "v2":
            train.append(new_scalar("epoch_loss", epoch, means[-1]))
            validation += [new_scalar("epoch_loss", epoch, row[0])] * validate
        else:
            prefix, step = "epoch_" * (dialect == "v1"), samples if every else epoch
            train.append(old_scalar(f"{prefix}loss", step, means[-1]))
            train += [old_scalar(f"{prefix}val_loss", step, row[0])] * validate
    if dialect == "v2":
        write_log(folder / "validation", validation)
    write_log(folder / "train" if dialect == "v2" else folder, train)
    return folder


def random_losses(epochs, batches):
    return np.random.default_rng(0).uniform(0.5, 2, (epochs, batches))


@given(
    dialects=st.sampled_from(DIALECT_PAIRS),
    epochs=st.integers(1, 4),
    batches=st.integers(1, 7),
    size=st.sampled_from([4, 16, 50]),
    missing=st.integers(0, 3),
    every=st.tuples(st.integers(0, 3), st.integers(0, 3)),
    validate=st.booleans(),
)
def test_the_same_training_agrees_in_every_dialect(dialects, epochs, batches, size, missing, every, validate):
    sizes = [size] * (batches - 1) + [size - missing * (size > 4)]
    losses = random_losses(epochs, batches)
    with tempfile.TemporaryDirectory() as folder:
        logs = [
            log_training(Path(folder, d), d, losses, sizes, n, validate)
            for d, n in zip(dialects, every, strict=True)
        ]
        comparison = compare_logs(*logs)
    assert comparison.ok, str(comparison)
    assert by_name(comparison)["loss"].points_compared == epochs


@pytest.mark.parametrize("dialects", DIALECT_PAIRS)
@pytest.mark.parametrize("validate", [True, False])
def test_one_wrong_batch_late_in_an_epoch_is_found(tmp_path, dialects, validate):
    losses, sizes = random_losses(2, 200), [32] * 199 + [7]
    a = log_training(tmp_path / "a", dialects[0], losses, sizes, validate=validate)
    losses[1, 190] *= 1.02
    comparison = compare_logs(a, log_training(tmp_path / "b", dialects[1], losses, sizes, validate=validate))
    batch_loss = by_name(comparison)["batch_loss"]
    assert (batch_loss.points_compared, batch_loss.points_differing) == (400, 1)
    assert (comparison.first_divergence.unit, comparison.first_divergence.step) == ("batch", 390)


def test_every_batch_against_a_few_running_means(tmp_path):
    losses, sizes = random_losses(2, 10), [8] * 9 + [3]
    a = log_training(tmp_path / "a", "v1", losses, sizes)
    result = by_name(compare_logs(a, log_training(tmp_path / "b", "v2", losses, sizes, every=5)))[
        "batch_loss"
    ]
    assert (result.status, result.points_compared, result.points_only_in_a) == ("agrees", 4, 16)


@pytest.mark.parametrize(
    ("every", "sizes", "reason"), [(5, [8] * 10, "too few batches"), (1, [2, 30] * 5, "not all of one size")]
)
def test_means_that_cannot_be_converted(tmp_path, every, sizes, reason):
    logs = [log_training(tmp_path / d, d, random_losses(2, 10), sizes, every) for d in ("v1", "v2")]
    comparison = compare_logs(*logs)
    assert comparison.ok
    assert by_name(comparison)["batch_loss"].status == "not comparable"
    assert reason in by_name(comparison)["batch_loss"].note


def test_samples_against_a_later_first_epoch(tmp_path):
    logs = [log_training(tmp_path / d, d, random_losses(3, 4), [8] * 4, first_epoch=5) for d in ("v1", "v2")]
    comparison = compare_logs(*logs, strict=True)
    assert comparison.ok
    assert by_name(comparison)["batch_loss"].points_compared == 12


@pytest.mark.parametrize("tag", ["loss", "epoch_loss"])
@pytest.mark.parametrize("other_steps", [range(10, 50, 10), range(35), range(20, 90, 20)])
def test_a_loop_that_logs_every_tenth_step_keeps_its_steps(tmp_path, tag, other_steps):
    a = write_log(tmp_path / "a", curve(tag, range(10, 50, 10), range(10, 50, 10)))
    b = write_log(tmp_path / "b" / "train", curve("epoch_loss", other_steps, other_steps, new_scalar))
    comparison = compare_logs(a, b, partial=True)
    assert comparison.ok
    assert comparison.series[0].points_compared == len(set(other_steps) & {10, 20, 30, 40})


def test_the_first_divergence_is_the_earliest_in_training(tmp_path):
    losses, sizes = random_losses(3, 4), [8] * 4
    a = log_training(tmp_path / "a", "v1", losses, sizes)
    losses[1, 2:] *= 1.5
    losses[2] *= 9
    first = compare_logs(a, log_training(tmp_path / "b", "v2", losses, sizes)).first_divergence
    assert (first.series, first.step, first.step_a, first.step_b) == ("batch_loss", 6, 6, 7)
