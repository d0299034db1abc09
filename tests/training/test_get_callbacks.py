import sys

import numpy as np
import pytest

from compat_callbacks import get_callbacks
from tests.logs import Logged
from tests.processes import run_python
from tests.training.runs import assert_same_weights, linear, train

EVERYTHING = {
    "batch_size": 4,
    "log_steps": 5,
    "num_images": 20,
    "learning_rate_schedule_fn": lambda *_: 0.01,
    "enable_tensorboard": True,
    "profile_steps": "1,2",
    "enable_checkpoint_and_export": True,
}


def names(**options):
    return [type(callback).__name__ for callback in get_callbacks(**options)]


def test_order_and_switches(tmp_path):
    assert names(batch_size=4) == ["TimeHistory"]
    assert names(**EVERYTHING, model_dir=tmp_path, pruning_method="polynomial_decay") == [
        *("TimeHistory", "LearningRateBatchScheduler", "TensorBoardV2", "ProfilerCallback"),
        *("UpdatePruningStep", "PruningSummaries", "EpochCheckpoints"),
    ]
    assert (
        names(batch_size=4, enable_time_history=False, learning_rate_schedule_fn=max, use_tensor_lr=True)
        == []
    )
    with pytest.raises(ValueError, match="model_dir with enable_tensorboard=True"):
        get_callbacks(**EVERYTHING)


def test_only_rank_0_writes(keras, runtime, tmp_path):
    model, folder = linear(keras), tmp_path / "{run}"
    train(model, get_callbacks(**EVERYTHING, model_dir=folder, current_rank=1, cluster_size=2), epochs=1)
    assert not folder.exists()
    train(model, get_callbacks(**EVERYTHING, model_dir=folder, cluster_size=2), epochs=2)
    logged = Logged(folder)
    assert (logged.steps("train/epoch_loss"), logged.steps("examples_per_second")) == ([0, 1], [5, 10])
    assert list(folder.rglob("*.xplane.pb"))
    loaded = linear(keras)
    for epoch in (1, 2):
        loaded.load_weights(
            f"{folder}/model.ckpt-000{epoch}" + (".weights.h5" if runtime == "keras3" else "")
        )
    assert_same_weights(loaded.get_weights(), model.get_weights())


@pytest.mark.slow
def test_pruning_follows_the_librarys_own_run_in_both_modes(tmp_path, pytestconfig):
    # Importing the library switches tf.keras to tf-keras for the whole process.
    result = run_python("-m", "tests.training.pruned_fit", tmp_path, cwd=pytestconfig.rootpath)
    assert result.returncode == 0, result.stderr
    expected = list(np.load(tmp_path / "library.npz").values())
    for mode in ("eager", "graph"):
        weights = list(np.load(tmp_path / f"{mode}.npz").values())
        assert_same_weights(weights, expected, atol=1e-5)
        assert np.mean(weights[0] == 0) == 0.75
        logged = Logged(tmp_path / mode)
        (sparsity,) = (tag for tag in logged.series if tag.endswith("/sparsity"))
        assert sparsity.startswith("metrics/prune_low_magnitude_hidden/mask")
        by_step = dict(logged.series[sparsity])
        # The cubic schedule asks for 0.656 at step 5, which is 16 of the 24 weights.
        assert by_step == pytest.approx({0: 0, 5: 16 / 24, 10: 0.75, 15: 0.75})
        assert any(tag.endswith("/threshold") for tag in logged.series)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_pruning_refuses_keras3(keras):
    with pytest.raises(ValueError, match="Cannot prune a Keras 3 model"):
        train(linear(keras), get_callbacks(batch_size=4, pruning_method="polynomial_decay"))


@pytest.mark.parametrize("runtime", ["graph"])
def test_pruning_warns_of_a_model_with_nothing_to_prune(keras):
    with pytest.warns(UserWarning, match="Nothing is pruned"):
        train(linear(keras), get_callbacks(batch_size=4, pruning_method="polynomial_decay"))


def test_pruning_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow_model_optimization", None)
    with pytest.raises(ImportError, match="`pruning` extra: pip install tensorflow-model-optimization"):
        get_callbacks(batch_size=4, pruning_method="polynomial_decay")
