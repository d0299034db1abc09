"""The trainer itself."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ..callbacks import arguments
from ..callbacks.arguments import count, step_rate
from ..callbacks.saving.weight_checkpoints import BestCheckpoint, LatestCheckpoint
from ..callbacks.tensorboard.v2 import TensorBoardV2
from ..internals.private import is_standalone
from ..runtimes import Runtime, runtime_for
from ..runtimes.training import process_settings, weight_files
from ..runtimes.training.strategies import (
    built_once,
    is_compiled,
    is_supported,
    trains_on_empty_batches,
    why_unsupported,
)
from ..runtimes.training.variables import from_each_worker
from .epoch_callbacks import ExactEpochs, MidEpochValidation, TrainerBackup
from .inputs import Input, InputSource, Provider
from .options import KerasTrainerCheckpointOptions, KerasTrainerOptions


class KerasTrainer:
    """Runs `fit` under a distribution strategy, with summaries, checkpoints and a backup.

    A killed run goes on when you start it again.

    Args:
        strategy: `tf.distribute.get_strategy()`, a `MirroredStrategy` or a `MultiWorkerMirroredStrategy`.
        model_dir: The run's folder, which all workers must share. Summaries go to its `train` and
            `validation`.
        checkpoint_options: A `KerasTrainerCheckpointOptions`. By default the weights go to
            `model_dir/ckpnt`.
        backup_dir: The backup's folder. Defaults to `model_dir/backup`.
        steps_per_epoch: The steps of an epoch, for which the dataset repeats. Defaults to the whole
            dataset.
        verbose: As for `fit`. `"auto"` is 1.
        validation_steps: The steps of a validation. Defaults to the whole dataset.
        validation_per_epoch: Validate this many times an epoch, evenly spread. It needs `steps_per_epoch`.
        validation_freq: Validate every so many epochs, or after the listed ones. Defaults to every epoch.
            It excludes `validation_per_epoch`.
        summarize_every_n_steps: A number, `"epoch"` or `"never"`. A number adds batch scalars to the
            epoch's.
        checkpoint_every_n_steps: A number, `"epoch"` or `"never"`: how often the latest checkpoint is
            replaced. `"never"` also switches the best one off.
        backup_and_restore: Whether to back up after each epoch and with each latest checkpoint. The backup
            is deleted at the end.
        callbacks: More callbacks. They run before the trainer's own.
        restore_best_weights: Whether `train` returns the model with the weights of its lowest `val_loss`.
            Defaults to true where there are validation data and checkpoints.
        options: A `KerasTrainerOptions`.

    Example:

    ```python
    trainer = KerasTrainer(tf.distribute.MirroredStrategy(), model_dir="logs/run", steps_per_epoch=1000)
    model = trainer.train(model_fn, training_data, epochs=10, valid_ds_provider=validation_data)
    ```
    """

    def __init__(
        self,
        strategy: Any,
        *,
        model_dir: str | os.PathLike[str],
        checkpoint_options: KerasTrainerCheckpointOptions | None = None,
        backup_dir: str | os.PathLike[str] | None = None,
        steps_per_epoch: int | None = None,
        verbose: int | str = "auto",
        validation_steps: int | None = None,
        validation_per_epoch: int | None = None,
        validation_freq: int | Collection[int] | None = None,
        summarize_every_n_steps: int | str = 500,
        checkpoint_every_n_steps: int | str = "epoch",
        backup_and_restore: bool = True,
        callbacks: Sequence[Any] | None = None,
        restore_best_weights: bool | None = None,
        options: KerasTrainerOptions | None = None,
    ) -> None:
        if not is_supported(strategy):
            demand = "be tf.distribute.get_strategy(), a MirroredStrategy or a MultiWorkerMirroredStrategy"
            raise arguments.refusal("strategy", strategy, demand)
        self.strategy = strategy
        self._folder = arguments.folder("model_dir", model_dir)
        self.model_dir = model_dir
        given = checkpoint_options or KerasTrainerCheckpointOptions()
        folder = arguments.folder(
            "checkpoint_dir", given.checkpoint_dir or os.path.join(self._folder, "ckpnt")
        )
        self.checkpoint_options = dataclasses.replace(given, checkpoint_dir=folder)
        self._backup_dir = arguments.folder("backup_dir", backup_dir or os.path.join(self._folder, "backup"))
        self._steps_per_epoch = count("steps_per_epoch", steps_per_epoch)
        self._verbose = verbose
        self._validation_steps = count("validation_steps", validation_steps)
        self._validation_per_epoch = count("validation_per_epoch", validation_per_epoch)
        self._validation_freq = (
            [count("validation_freq", epoch) for epoch in validation_freq]
            if isinstance(validation_freq, list | tuple | set | range)
            else count("validation_freq", validation_freq)
        )
        self._summary_rate = step_rate("summarize_every_n_steps", summarize_every_n_steps, "epoch", "never")
        self._checkpoint_rate = step_rate(
            "checkpoint_every_n_steps", checkpoint_every_n_steps, "epoch", "never"
        )
        self._backs_up = backup_and_restore
        self._callbacks = list(callbacks or ())
        self._restore_best_weights = restore_best_weights
        self._options = options or KerasTrainerOptions()

        if validation_per_epoch is not None and validation_freq is not None:
            raise ValueError(
                "Expected at most one of validation_per_epoch and validation_freq, received "
                f"validation_per_epoch={validation_per_epoch!r} and validation_freq={validation_freq!r}."
            )
        if validation_per_epoch is not None and steps_per_epoch is None:
            raise ValueError(f"validation_per_epoch={validation_per_epoch!r} needs steps_per_epoch.")
        if restore_best_weights and self._checkpoint_rate == "never":
            raise ValueError(
                "restore_best_weights=True needs checkpoints, but checkpoint_every_n_steps='never'."
            )
        if given.best_checkpoint == given.latest_checkpoint:
            raise ValueError(
                f"Expected two names for the best and the latest checkpoint, received {given!r}."
            )

    def train(
        self,
        model_fn: Callable[[], Any],
        train_ds_provider: Provider,
        *,
        epochs: int = 1,
        valid_ds_provider: Provider | None = None,
    ) -> Any:
        """Train the compiled model that `model_fn` returns, from the backup if there is one.

        Args:
            model_fn: A function without arguments. It runs in the strategy's scope.
            train_ds_provider: A function of a `tf.distribute.InputContext`, or an object with such a
                `get_dataset` method. It returns a `tf.data.Dataset` of per-replica batches.
            epochs: The number of epochs, including those before a resume.
            valid_ds_provider: The provider of the validation data, if there is any.

        Returns:
            The trained model.

        Example:

        ```python
        def training_data(context):
            rows = dataset.shard(context.num_input_pipelines, context.input_pipeline_id)
            return rows.batch(context.get_per_replica_batch_size(64))

        model = trainer.train(model_fn, training_data, epochs=10)
        ```
        """
        epochs = arguments.whole_number("epochs", epochs, 1)
        train = InputSource(train_ds_provider, "train_ds_provider", self._steps_per_epoch, "steps_per_epoch")
        valid = None
        if valid_ds_provider is None:
            self._refuse_validation_options()
        else:
            valid = InputSource(
                valid_ds_provider, "valid_ds_provider", self._validation_steps, "validation_steps"
            )
        options = self._options
        with process_settings.changed(
            options.policy, options.soft_device_placement, options.enable_check_numerics
        ):
            runtime = self._create_model(model_fn)
            train_input = train.open(runtime, may_idle=trains_on_empty_batches(runtime))
            with built_once(runtime, train_input.data):
                self._fit(runtime, epochs, train_input, valid.open(runtime) if valid else None)
        return runtime.model

    def _refuse_validation_options(self) -> None:
        given = {
            "validation_steps": self._validation_steps,
            "validation_per_epoch": self._validation_per_epoch,
            "validation_freq": self._validation_freq,
            "restore_best_weights": self._restore_best_weights or None,
        }
        for name, value in given.items():
            if value is not None:
                raise ValueError(f"{name}={value!r} needs validation data, but valid_ds_provider is None.")

    def _create_model(self, model_fn: Callable[[], Any]) -> Runtime:
        with self.strategy.scope():
            model = model_fn()
        try:
            runtime = runtime_for(model)
        except TypeError as error:
            raise ValueError(f"Expected model_fn to return a Keras model, received {model!r}.") from error
        if is_standalone(runtime.model):
            raise ValueError(
                "KerasTrainer feeds tf.data datasets, which standalone Keras never took. Build the model "
                "with tf.keras, or pass get_callbacks(...) to its own fit_generator."
            )
        if not is_compiled(runtime):
            raise ValueError(
                f"Expected model_fn to return a compiled model, but {model.name!r} is not compiled."
            )
        if reason := why_unsupported(runtime, self.strategy):
            raise ValueError(f"Cannot train this model under {type(self.strategy).__name__}: {reason}.")
        return runtime

    def _fit(self, runtime: Runtime, epochs: int, train: Input, valid: Input | None) -> None:
        saves = self._checkpoint_rate != "never"
        best = BestCheckpoint(self.checkpoint_options.best_checkpoint_filepath()) if saves and valid else None
        callbacks = [ExactEpochs(train, valid), *self._callbacks]
        if self._summary_rate != "never":
            callbacks.append(TensorBoardV2(self._folder, update_freq=self._summary_rate))
        if self._validation_per_epoch and valid and train.steps:
            callbacks.append(
                MidEpochValidation(
                    self._validation_per_epoch, train.steps, runtime.steps_per_execution, valid, best
                )
            )
        if saves:
            latest = self.checkpoint_options.latest_checkpoint_filepath()
            callbacks += filter(None, [LatestCheckpoint(latest, self._checkpoint_rate), best])
        rate = self._checkpoint_rate if saves else "epoch"
        backup = TrainerBackup(
            self._backup_dir,
            rate,
            delete_checkpoint=False,
            replay_data=self._options.replay_data,
            accept_changes=self._options.accept_changes,
        )
        runtime.model.fit(
            train.data,
            epochs=epochs,
            steps_per_epoch=train.steps,
            validation_data=valid.data if valid else None,
            validation_steps=valid.steps if valid else None,
            validation_freq=1 if self._validation_freq is None else self._validation_freq,
            shuffle=False,
            verbose=1 if self._verbose == "auto" else self._verbose,
            callbacks=[*callbacks, backup] if self._backs_up else callbacks,
        )
        if best is not None and (self._restore_best_weights is None or self._restore_best_weights):
            self._restore_best(runtime, best)
        if self._backs_up:
            backup.delete_backup()

    def _restore_best(self, runtime: Runtime, best: BestCheckpoint) -> None:
        path = self.checkpoint_options.best_checkpoint_filepath()
        # The first exchange waits for the chief's last save, and the second keeps the workers' weights equal.
        from_each_worker(runtime, 0)
        is_readable = from_each_worker(runtime, int(weight_files.has_weights(runtime, path))) == {1}
        if best.best_loss is not None and is_readable:
            weight_files.load_weights(runtime, path)
            return
        reason = "no validation gave a finite val_loss" if best.best_loss is None else f"{path!r} is missing"
        warnings.warn(f"The model keeps its last weights, not the best: {reason}.", stacklevel=4)
