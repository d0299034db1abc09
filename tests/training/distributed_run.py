"""Usage: distributed_run.py JOB FOLDER [WORKER_TO_KILL]. Strategies need a process of their own."""

import json
import os
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

from compat_callbacks import KerasTrainer, get_callbacks
from tests.training.runs import (
    VALID,
    At,
    Interrupted,
    Watcher,
    assert_same_weights,
    batches,
    kill,
    linear,
    model_of,
    of_unknown_length,
    train,
)


def mirrored(folder, keras):
    """Neither the five training batches nor the three for validation divide between two replicas."""
    tf.config.set_logical_device_configuration(
        tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
    )
    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])

    def run(name, model_fn, *callbacks):
        trainer = KerasTrainer(
            strategy, model_dir=folder / name, checkpoint_every_n_steps=1, callbacks=callbacks, verbose=0
        )
        return trainer.train(
            model_fn,
            lambda context: of_unknown_length(batches()),
            epochs=2,
            valid_ds_provider=lambda context: batches(3, VALID),
        )

    class Rows(keras.metrics.Sum):
        def update_state(self, y_true, y_pred, sample_weight=None):
            return super().update_state(tf.ones_like(y_true))

    def new_model():
        return linear(keras, metrics=[Rows(name="rows")])

    unbroken, resumed, plain = Watcher(), Watcher(), linear(keras)
    model = run("unbroken", new_model, unbroken)
    expected = model.get_weights()
    model.set_weights(plain.get_weights())
    with pytest.raises(Interrupted):
        run("run", lambda: model, At(1, 1))
    assert_same_weights(run("run", new_model, resumed).get_weights(), expected)
    assert resumed.batches == [(1, 1), (1, 2)]
    rows = 20 if keras is tf_keras else 24
    assert [(logs["rows"], logs["val_rows"]) for logs in unbroken.logs + resumed.logs] == [(rows, 8)] * 3
    kernel, bias = resumed.weights[max(resumed.weights)]
    assert resumed.logs[0]["val_loss"] == pytest.approx(np.mean((VALID[0] @ kernel + bias - VALID[1]) ** 2))

    with pytest.raises(ValueError, match="outside the strategy's scope"):
        KerasTrainer(strategy, model_dir=folder).train(lambda: plain, lambda context: batches())


def workers(folder, victim=None):
    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    rank = json.loads(os.environ["TF_CONFIG"])["task"]["index"]

    def shard(context):
        return batches(2).shard(context.num_input_pipelines, context.input_pipeline_id)

    def run(name, model_fn, *callbacks):
        trainer = KerasTrainer(
            strategy,
            model_dir=folder / name,
            steps_per_epoch=4,
            validation_per_epoch=2,
            summarize_every_n_steps="epoch",
            callbacks=callbacks,
            verbose=0,
        )
        model = trainer.train(model_fn, shard, epochs=3, valid_ds_provider=lambda _: batches(data=VALID))
        np.savez(folder / f"{name}-{rank}.npz", *model.get_weights())
        return model

    watcher = Watcher()
    watcher.on_batch_end = lambda *_, **__: None
    model = run(
        "broken", lambda: model_of(tf_keras), watcher, *([At(1, 3, kill)] if victim == str(rank) else [])
    )
    print(watcher.epochs)
    run("unbroken", lambda: model_of(tf_keras))

    with pytest.raises(ValueError, match=r"Keras 3.*several"):
        run("keras3", lambda: linear(keras))
    # Rank 0 saves BatchNorm's statistics here while the other worker saves nothing.
    callbacks = get_callbacks(
        batch_size=2, model_dir=folder / "ranks", enable_checkpoint_and_export=True, current_rank=rank
    )
    data = strategy.distribute_datasets_from_function(lambda context: shard(context).repeat())
    train(model, callbacks, x=data, steps_per_epoch=2, epochs=2)


job, folder, *rest = sys.argv[1:]
if job == "workers":
    workers(Path(folder), *rest)
else:
    mirrored(Path(folder), keras if job == "keras3" else tf_keras)
