"""TensorFlow 2's ways of writing logs, made to follow `--log-dir`."""

from typing import Any

from tensorflow.python.ops import summary_ops_v2
from tf_keras.src import callbacks

from ...callbacks.tensorboard import v2
from .. import log_dirs
from ..tf_keras_1_15.callbacks import take_charge_of


def create_file_writer(logdir: Any, *args: Any, **kwargs: Any) -> Any:
    return summary_ops_v2.create_file_writer_v2(log_dirs.redirect(logdir), *args, **kwargs)


class TensorBoard(v2.TensorBoardV2, callbacks.Callback):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        take_charge_of(self)
