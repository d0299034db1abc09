"""Our own API works under `run`, where `keras` no longer names the installed package."""

import pytest

from tests.legacy.scripts import output_of, run_source


@pytest.mark.parametrize(
    ("mode", "first_line"), [("graph", ""), ("eager", ""), ("graph", "import keras.backend as K")]
)
def test_the_trainers_policy_holds_while_it_trains(first_line, mode, tmp_path):
    source = f"""
        {first_line}
        import tensorflow as tf
        from tensorflow import keras
        from compat_callbacks import KerasTrainer, KerasTrainerOptions

        def model_fn():
            model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="zeros", input_shape=(1,))])
            model.compile(keras.optimizers.SGD(0.125), "mse")
            return model

        def data(context):
            return tf.data.Dataset.from_tensors(([[1.0]], [[1.0]]))

        trainer = KerasTrainer(
            tf.distribute.get_strategy(), model_dir="logs", steps_per_epoch=1, verbose=0,
            options=KerasTrainerOptions(policy="float64"),
        )
        kernel = trainer.train(model_fn, data).get_weights()[0]
        print(kernel.dtype, kernel.item(), keras.layers.Dense(1).dtype, model_fn().get_weights()[0].dtype)
    """
    assert output_of(run_source(tmp_path, source, "--mode", mode)) == "float64 0.25 None float32"
