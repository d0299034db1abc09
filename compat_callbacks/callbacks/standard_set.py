"""The callbacks that old training scripts assemble from their flags."""

import os

from . import arguments
from .base import Callback
from .learning_rate import LearningRateBatchScheduler, Schedule
from .profiler import get_profiler_callback
from .pruning import PruningSummaries, UpdatePruningStep
from .saving.weight_checkpoints import EpochCheckpoints
from .tensorboard.v2 import TensorBoardV2
from .time_history import TimeHistory


def get_callbacks(
    *,
    batch_size: int,
    log_steps: int = 100,
    model_dir: str | os.PathLike[str] | None = None,
    steps_per_epoch: int | None = None,
    num_images: int | None = None,
    learning_rate_schedule_fn: Schedule | None = None,
    use_tensor_lr: bool = False,
    enable_time_history: bool = True,
    enable_tensorboard: bool = False,
    profile_steps: str | None = None,
    pruning_method: str | None = None,
    enable_checkpoint_and_export: bool = False,
    current_rank: int = 0,
    cluster_size: int = 1,
) -> list[Callback]:
    """Timing, learning rate, TensorBoard, profiler, pruning and checkpoints, as enabled.

    Args:
        batch_size: The batch size, for `TimeHistory` and `LearningRateBatchScheduler`.
        log_steps: The steps between `TimeHistory`'s reports.
        model_dir: The folder for all files. TensorBoard, the profiler and checkpoints need it.
        steps_per_epoch: The steps of an epoch. A schedule needs exactly one of this and `num_images`.
        num_images: The samples of an epoch.
        learning_rate_schedule_fn: The `schedule` of a `LearningRateBatchScheduler`.
        use_tensor_lr: Whether the optimizer has its own schedule. If so, `learning_rate_schedule_fn` is
            unused.
        enable_time_history: Whether to add `TimeHistory`.
        enable_tensorboard: Whether to add `TensorBoardV2`, and to write `TimeHistory`'s scalars.
        profile_steps: `"start,stop"`: the global steps to profile, counted from 0, with both ends included.
        pruning_method: Any non-empty name adds the pruning callbacks, for a tf-keras model that
            `prune_low_magnitude` has wrapped. It needs the `pruning` extra.
        enable_checkpoint_and_export: Whether to save the weights after each epoch, as `model.ckpt-0001` and
            so on. Nothing else is exported.
        current_rank: This worker's number. Only rank 0 writes files.
        cluster_size: The number of workers. The schedule's batch size is `batch_size * cluster_size`.

    Returns:
        A list of callbacks for `fit`.

    Example:

    ```python
    callbacks = get_callbacks(batch_size=64, model_dir="logs/run", enable_tensorboard=True)
    model.fit(x, y, batch_size=64, epochs=10, callbacks=callbacks)
    ```
    """
    arguments.whole_number("cluster_size", cluster_size, 1)
    writes = arguments.whole_number("current_rank", current_rank) == 0
    needing_a_folder = {
        "enable_tensorboard": enable_tensorboard,
        "profile_steps": profile_steps,
        "enable_checkpoint_and_export": enable_checkpoint_and_export,
    }
    for name, value in needing_a_folder.items():
        if value and model_dir is None and writes:
            raise ValueError(f"Expected a model_dir with {name}={value!r}, received model_dir=None.")
    folder = "" if model_dir is None else arguments.folder("model_dir", model_dir)

    callbacks: list[Callback] = []
    if enable_time_history:
        callbacks.append(
            TimeHistory(batch_size, log_steps, folder if enable_tensorboard and writes else None)
        )
    if learning_rate_schedule_fn is not None and not use_tensor_lr:
        callbacks.append(
            LearningRateBatchScheduler(
                learning_rate_schedule_fn,
                batch_size,
                steps_per_epoch=steps_per_epoch,
                num_images=num_images,
                cluster_size=cluster_size,
            )
        )
    if enable_tensorboard and writes:
        callbacks.append(TensorBoardV2(folder))
    if profile_steps:
        # Every rank checks the range, so that none is left waiting for one that has failed.
        profiler = get_profiler_callback(folder, profile_steps, enable_tensorboard, steps_per_epoch)
        callbacks += [profiler] if writes else []
    if pruning_method:
        callbacks.append(UpdatePruningStep())
        callbacks += [PruningSummaries(folder)] if folder and writes else []
    if enable_checkpoint_and_export and writes:
        callbacks.append(EpochCheckpoints(folder))
    return callbacks
