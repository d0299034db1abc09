"""Logs of models that are trained here, against each other and against TensorFlow 1.15's."""

import runpy

import numpy as np
import pytest

from compat_callbacks import TensorBoard, TensorBoardV2, compare_logs
from compat_callbacks.testing import assert_logs_match
from tests.compare.written_logs import DATA, TF115, with_status


@pytest.fixture
def scenarios(monkeypatch):
    monkeypatch.setattr(np.random, "shuffle", np.random.shuffle)  # The file replaces it on import.
    return runpy.run_path(str(DATA / "tf115" / "scenarios.py"))["SCENARIOS"]


@pytest.mark.parametrize("name", ["convnet", "text"])
def test_both_callbacks_on_one_fit_agree(keras, scenarios, name, tmp_path):
    model, fit, options = scenarios[name](keras)
    options |= {"update_freq": "batch", "profile_batch": 0}
    v1 = TensorBoard(tmp_path / "v1", **options)
    options.pop("batch_size", None)
    model.fit(callbacks=[v1, TensorBoardV2(tmp_path / "v2", write_activations=True, **options)], **fit)
    comparison = assert_logs_match(tmp_path / "v1", tmp_path / "v2")
    expected = {
        "convnet": {"batch_accuracy", "conv/kernel_grad", "pool_out", "head/kernel/image/0"},
        "text": {"words/embeddings_grad", "tokens_out", "mean_embedding"},
    }[name]
    assert expected | {"batch_loss", "val_loss"} <= with_status(comparison, "agrees")
    assert not with_status(comparison, "only in A") | with_status(comparison, "not comparable")


@pytest.mark.parametrize("runtime", ["eager"])
@pytest.mark.parametrize("optimizer", [{"learning_rate": 0.055}, {}], ids=["10% off", "default rate"])
def test_a_changed_optimizer_is_caught(keras, scenarios, optimizer, tmp_path):
    model, fit, _ = scenarios["mlp"](keras)
    model.compile(keras.optimizers.SGD(**optimizer), model.loss, metrics=["acc"])
    model.fit(callbacks=[keras.callbacks.TensorBoard(str(tmp_path), histogram_freq=1)], **fit)
    comparison = compare_logs(TF115 / "mlp", tmp_path)
    assert comparison.verdict == "differ"
    assert (comparison.first_divergence.unit, comparison.first_divergence.step) == ("epoch", 0)
    assert comparison.first_layer in ("hidden", "head")
    assert "val_loss" in with_status(comparison, "differs")
