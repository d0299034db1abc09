"""A custom training loop under `strategy.run` that logs through TensorBoardV2.

python examples/custom_loop.py LOG_DIR
"""

import sys

import numpy as np
import tensorflow as tf
import tf_keras as keras

from compat_callbacks import TensorBoardV2

BATCH_SIZE = 32


def main(log_dir: str) -> None:
    # Two logical CPUs stand in for two GPUs.
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])

    x = np.random.default_rng(0).normal(size=(10 * BATCH_SIZE, 4)).astype("float32")
    dataset = tf.data.Dataset.from_tensor_slices((x, x.sum(axis=1, keepdims=True))).batch(BATCH_SIZE)
    batches = strategy.experimental_distribute_dataset(dataset)
    with strategy.scope():
        model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
        optimizer = keras.optimizers.SGD(0.05)

    def replica_step(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.nn.compute_average_loss(keras.losses.mse(y, model(x, training=True)))
        optimizer.minimize(loss, model.trainable_variables, tape)
        # Only the first replica records, so this is its share of the loss.
        tf.summary.scalar("step_loss", loss, step=optimizer.iterations)
        return loss

    @tf.function
    def train_step(batch: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(replica_step, batch), axis=None)

    board = TensorBoardV2(log_dir, histogram_freq=1)
    board.set_model(model)
    for epoch in range(3):
        with board.writer.as_default():
            losses = [train_step(batch) for batch in batches]
        board.on_epoch_end(epoch, {"loss": np.mean(losses)})
    board.on_train_end()


if __name__ == "__main__":
    main(sys.argv[1])
