import pytest

from tests.models import fit, optimizers


def gradients_of_kernel(keras, boards, policy, loss_weight, **clipping):
    inputs = keras.Input((3,))
    hidden = keras.layers.Dense(1, name=policy, kernel_initializer="ones", dtype=policy)(inputs)
    model = keras.Model(inputs, keras.layers.Activation("linear", dtype="float32")(hidden))
    optimizer = optimizers(keras).SGD(0.0, **clipping)
    if policy == "mixed_float16":
        optimizer = keras.mixed_precision.LossScaleOptimizer(optimizer)
    model.compile(optimizer, "mse", loss_weights=[loss_weight])
    board = boards[1]
    fit(model, [board], batch_size=8)
    ((_, histogram),) = boards.logged()[1].gradients[f"{policy}/kernel"]
    return histogram.count, histogram.low, histogram.high


@pytest.mark.parametrize(
    ("loss_weight", "clipping"),
    [
        pytest.param(1e-8, {}, id="too small for float16"),
        pytest.param(100, {}, id="too large for the scale", marks=pytest.mark.slow),
        pytest.param(1, {"clipvalue": 0.25}, id="clipped", marks=pytest.mark.slow),
    ],
)
def test_mixed_precision_logs_the_gradients_of_float32(keras, boards, tmp_path, loss_weight, clipping):
    full, mixed = (
        gradients_of_kernel(keras, boards(tmp_path / policy), policy, loss_weight, **clipping)
        for policy in ("float32", "mixed_float16")
    )
    assert full[2] > 0
    assert mixed == pytest.approx(full, rel=0.02, abs=0)
