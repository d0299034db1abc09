"""The tag and step rules of the three kinds of log, for writing them and for comparing them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

VALIDATION_PREFIX = "val_"
GRADIENT_SUFFIX = "_grad"
ACTIVATION_SUFFIX = "_out"
EMBEDDING_SUFFIX = "_embedding"
EMBEDDING_CHECKPOINT = "keras_embedding.ckpt"
PROJECTOR_CONFIG = "projector_config.pbtxt"
# The v2 dialect repeats each validation result under this tag, with the optimizer's iterations as step.
EVALUATION_TAG = "evaluation_{}_vs_iterations"
# Keys of Keras's logs that describe the batch and are not metrics.
BOOKKEEPING_KEYS = ("batch", "size", "num_steps")


@dataclass(frozen=True)
class Dialect:
    train_run: str
    validation_run: str
    epoch_prefix: str
    batch_prefix: str
    histogram_suffix: str
    image_suffix: str
    update_freq_unit: Literal["sample", "batch"]
    batch_step: Literal["sample", "batch from 0", "batch from 1"]
    batch_loss_is_running_mean: bool

    def epoch_scalar(self, key: str) -> tuple[str, str]:
        """The run and tag for a key of the epoch's logs."""
        if self.validation_run != self.train_run and key.startswith(VALIDATION_PREFIX):
            return self.validation_run, self.epoch_prefix + key.removeprefix(VALIDATION_PREFIX)
        return self.train_run, self.epoch_prefix + key

    def batch_tag(self, key: str) -> str:
        return self.batch_prefix + key

    def histogram_tag(self, name: str) -> str:
        return name + self.histogram_suffix

    def image_tag(self, name: str, index: int) -> str:
        return name + self.image_suffix.format(index)


# The "_1" in the old image tags is a name-scope clash: the weight's histogram op took the plain name.
STANDALONE = Dialect(
    train_run="",
    validation_run="",
    epoch_prefix="",
    batch_prefix="",
    histogram_suffix="",
    image_suffix="_1/image/{}",
    update_freq_unit="sample",
    batch_step="sample",
    batch_loss_is_running_mean=False,
)
V1 = replace(STANDALONE, epoch_prefix="epoch_", batch_prefix="batch_", batch_step="batch from 0")
V2 = Dialect(
    train_run="train",
    validation_run="validation",
    epoch_prefix="epoch_",
    batch_prefix="batch_",
    histogram_suffix="/histogram",
    image_suffix="/image",
    update_freq_unit="batch",
    batch_step="batch from 1",
    batch_loss_is_running_mean=True,
)


def clean_tag(name: str) -> str:
    """A variable's or layer's name as the summary ops spell it: `dense/kernel:0` is `dense/kernel_0`."""
    return re.sub(r"[^-/\w.]", "_", name).lstrip("/")


def gradient_name(weight_name: str) -> str:
    return weight_name + GRADIENT_SUFFIX


def activation_name(layer_name: str, call: int = 0, output: int | None = None) -> str:
    """`dense_out`; `lstm_out_1` for one of several outputs; `dense_call2_out` for a layer's second call."""
    call_part = f"_call{call + 1}" if call else ""
    output_part = "" if output is None else f"_{output}"
    return clean_tag(layer_name) + call_part + ACTIVATION_SUFFIX + output_part
