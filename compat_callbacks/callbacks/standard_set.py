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

    Only rank 0 writes files. docs/training-callbacks.md describes every argument.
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
