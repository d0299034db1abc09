import copy

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import KerasTrainer, KerasTrainerCheckpointOptions, KerasTrainerOptions
from tests.logs import Logged
from tests.training.runs import (
    VALID,
    At,
    Interrupted,
    Watcher,
    X,
    Y,
    assert_same_weights,
    batches,
    linear,
    train,
)

one_runtime = pytest.mark.parametrize("runtime", ["graph"])
_cannot_save = pytest.mark.xfail(
    np.__version__.startswith("1."),
    reason="Keras 3.16's own save_weights needs NumPy 2, which TensorFlow 2.16 does not allow",
    raises=ValueError,
    strict=False,
)
where_keras_can_save = pytest.mark.parametrize(
    "runtime", ["graph", "eager", pytest.param("keras3", marks=_cannot_save)]
)
# The model starts at the answer to this, so training only makes it worse.
WORSENING = X, X.sum(axis=1, keepdims=True)


class Provider:
    def __init__(self, data=(X, Y)):
        self.data, self.contexts = data, []

    def get_dataset(self, input_context):
        self.contexts.append(input_context)
        return batches(data=self.data)


def trainer_in(folder, **options):
    return KerasTrainer(tf.distribute.get_strategy(), model_dir=folder, **{"verbose": 0, **options})


def saved_weights(keras, path):
    model = linear(keras)
    model.load_weights(f"{path}.weights.h5" if hasattr(keras, "ops") else str(path))
    return model.get_weights()


@pytest.mark.versions
@where_keras_can_save
def test_defaults(keras, tmp_path):
    watcher, provider = Watcher(), Provider()
    trainer = trainer_in(tmp_path, callbacks=[watcher], verbose="auto")
    model = trainer.train(lambda: linear(keras), provider, epochs=3, valid_ds_provider=Provider(WORSENING))
    assert (trainer.model_dir, trainer.strategy) == (tmp_path, tf.distribute.get_strategy())
    assert [context.num_replicas_in_sync for context in provider.contexts] == [1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ckpnt", "train", "validation"]
    assert Logged(tmp_path).steps("validation/epoch_loss") == [0, 1, 2]
    assert_same_weights(model.get_weights(), watcher.weights[5])
    assert watcher._runtime.iterations() == 15
    assert_same_weights(saved_weights(keras, tmp_path / "ckpnt/best"), watcher.weights[5])
    assert_same_weights(saved_weights(keras, tmp_path / "ckpnt/latest"), watcher.weights[15])


@pytest.mark.versions
@where_keras_can_save
def test_validation_per_epoch_loses_no_steps_and_changes_no_result(keras, tmp_path):
    watcher, plain = Watcher(), linear(keras, metrics=["mae"])
    trainer = trainer_in(
        tmp_path,
        steps_per_epoch=7,
        validation_per_epoch=3,
        validation_steps=8,
        summarize_every_n_steps="epoch",
        restore_best_weights=False,
        callbacks=[watcher],
    )
    model = trainer.train(
        lambda: linear(keras, metrics=["mae"]), Provider(), epochs=2, valid_ds_provider=Provider(WORSENING)
    )
    history = train(plain, [], x=batches().repeat(), steps_per_epoch=7, epochs=2).history
    assert_same_weights(model.get_weights(), plain.get_weights())
    assert {key: [logs[key] for logs in watcher.logs] for key in history} == history
    logged = Logged(tmp_path)
    assert (
        watcher.validations
        == logged.steps("validation/evaluation_loss_vs_iterations")
        == [2, 4, 7, 9, 11, 14]
    )
    assert logged.steps("train/epoch_loss") == [0, 1]
    assert_same_weights(saved_weights(keras, tmp_path / "ckpnt/best"), watcher.weights[2])


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_steps_per_execution(keras, tmp_path):
    watcher = Watcher()
    trainer = trainer_in(
        tmp_path, steps_per_epoch=5, validation_per_epoch=3, validation_steps=1, callbacks=[watcher]
    )
    model = trainer.train(
        lambda: linear(keras, steps_per_execution=2), Provider(), epochs=2, valid_ds_provider=Provider(VALID)
    )
    assert watcher.validations == [2, 4, 5, 7, 9, 10]
    kernel, bias = watcher.weights[10]
    first_batch_loss = np.mean((VALID[0][:4] @ kernel + bias - VALID[1][:4]) ** 2)
    assert watcher.logs[-1]["val_loss"] == pytest.approx(first_batch_loss)
    with pytest.raises(ValueError, match="validation_per_epoch to be at most 3"):
        trainer = trainer_in(tmp_path, steps_per_epoch=5, validation_per_epoch=4)
        trainer.train(lambda: model, Provider(), valid_ds_provider=Provider())


def test_a_resume_remembers_the_best_score_and_the_rates(keras, tmp_path):
    def run(*callbacks):
        trainer = trainer_in(
            tmp_path,
            steps_per_epoch=4,
            summarize_every_n_steps=3,
            checkpoint_every_n_steps=5,
            callbacks=callbacks,
        )
        return trainer.train(
            lambda: linear(keras), Provider(), epochs=3, valid_ds_provider=Provider(WORSENING)
        )

    first, second = Watcher(), Watcher()
    with pytest.raises(Interrupted):
        run(first, At(1, 1))
    assert list((tmp_path / "backup").iterdir())
    model = run(second)
    assert second.batches[0] == (1, 1)
    assert_same_weights(model.get_weights(), first.weights[4])
    assert_same_weights(saved_weights(keras, tmp_path / "ckpnt/latest"), second.weights[10])
    assert Logged(tmp_path).steps("train/batch_loss") == [3, 6, 9, 12]
    assert not (tmp_path / "backup").exists()


@one_runtime
@pytest.mark.parametrize(
    ("options", "valid"), [({"validation_freq": 5}, VALID), ({}, (X, Y * np.nan))], ids=["not yet", "NaN"]
)
def test_without_a_best_checkpoint_the_last_weights_stay(keras, tmp_path, options, valid):
    trainer_in(tmp_path).train(lambda: linear(keras), Provider(), valid_ds_provider=Provider())
    watcher = Watcher()
    trainer = trainer_in(tmp_path, callbacks=[watcher], **options)
    with pytest.warns(UserWarning, match="keeps its last weights"):
        model = trainer.train(lambda: linear(keras), Provider(), epochs=2, valid_ds_provider=Provider(valid))
    assert_same_weights(model.get_weights(), watcher.weights[10])


@one_runtime
def test_never_writes_nothing(keras, tmp_path):
    watcher = Watcher()
    never = {"summarize_every_n_steps": "never", "checkpoint_every_n_steps": "never"}
    trainer = trainer_in(tmp_path, backup_and_restore=False, validation_freq=2, callbacks=[watcher], **never)
    trainer.train(lambda: linear(keras), lambda _: batches(), epochs=3, valid_ds_provider=lambda _: batches())
    assert watcher.validations == [10]
    assert not list(tmp_path.iterdir())


@one_runtime
def test_own_folders_and_unchanged_options(keras, tmp_path):
    options, callbacks = KerasTrainerCheckpointOptions(latest_checkpoint="last"), [At(1)]
    before = copy.copy(options)
    trainer = trainer_in(tmp_path, checkpoint_options=options, backup_dir=tmp_path / "b", callbacks=callbacks)
    with pytest.raises(Interrupted):
        trainer.train(lambda: linear(keras), Provider(), epochs=2)
    assert (options, len(callbacks)) == (before, 1)
    assert (
        tf.train.latest_checkpoint(tmp_path / "ckpnt")
        == trainer.checkpoint_options.latest_checkpoint_filepath()
    )
    assert (tmp_path / "ckpnt/last.index").exists() and list((tmp_path / "b").iterdir())
    assert KerasTrainerCheckpointOptions("elsewhere").best_checkpoint_filepath() == "elsewhere/best"
    with pytest.raises(ValueError, match="no checkpoint_dir"):
        options.best_checkpoint_filepath()


def test_process_settings_hold_while_training_and_are_restored(keras, tmp_path):
    def settings():
        return keras.mixed_precision.global_policy().name, tf.config.get_soft_device_placement()

    def model_fn():
        seen.append(settings())
        return linear(keras)

    seen, placement = [], tf.config.get_soft_device_placement()
    tf.config.set_soft_device_placement(False)
    try:
        trainer = trainer_in(tmp_path, options=KerasTrainerOptions("float64", True, True))
        with pytest.raises(tf.errors.InvalidArgumentError, match="Detected Infinity or NaN"):
            trainer.train(model_fn, Provider((X.astype(float), Y.astype(float) * np.nan)))
        assert [*seen, settings()] == [("float64", True), ("float32", False)]
        assert tf.sqrt(-1.0).op.type == "Sqrt" if not tf.executing_eagerly() else np.isnan(tf.sqrt(-1.0))
    finally:
        tf.config.set_soft_device_placement(placement)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps_per_epoch": 4, "validation_per_epoch": 2, "validation_freq": 1}, "at most one of"),
        ({"validation_per_epoch": 2}, "needs steps_per_epoch"),
        ({"restore_best_weights": True, "checkpoint_every_n_steps": "never"}, "needs checkpoints"),
        ({"restore_best_weights": True}, "restore_best_weights=True needs validation data"),
        ({"validation_steps": 2}, "validation_steps=2 needs validation data"),
        ({"validation_freq": 2}, "validation_freq=2 needs validation data"),
        ({"steps_per_epoch": 4, "validation_per_epoch": 2}, "validation_per_epoch=2 needs validation data"),
        ({"summarize_every_n_steps": "batch"}, "summarize_every_n_steps='batch'"),
        ({"checkpoint_every_n_steps": 0}, "checkpoint_every_n_steps=0"),
        ({"steps_per_epoch": -1}, "steps_per_epoch=-1"),
        ({"checkpoint_options": KerasTrainerCheckpointOptions(None, "same", "same")}, "two names"),
    ],
)
def test_bad_options_fail_before_the_model_is_built(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        trainer_in(tmp_path, **options).train(pytest.fail, Provider())


def test_bad_models_and_providers(keras, tmp_path):
    model = linear(keras)
    cases = {
        "return a Keras model": (lambda: None, Provider()),
        "return a compiled model": (lambda: keras.Sequential(model.layers), Provider()),
        "to have get_dataset": (lambda: model, batches()),
        "return a tf.data.Dataset": (lambda: model, lambda _: X),
        "Expected steps_per_epoch": (lambda: model, lambda _: batches().repeat()),
        "dataset is empty": (lambda: model, lambda _: batches().take(0)),
    }
    for message, arguments in cases.items():
        with pytest.raises(ValueError, match=message):
            trainer_in(tmp_path).train(*arguments)
    assert not list(tmp_path.iterdir())
