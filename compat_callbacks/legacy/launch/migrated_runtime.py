"""The little that a migrated script needs of `run`. Its text already keeps the old behaviour."""

from typing import Any

import tensorflow as tf
from tensorflow.python.framework import ops

from ...callbacks.tensorboard.v1 import TensorBoard
from ...internals.frames import called_by_old
from ...internals.patching import Function, around, wrap
from ...summaries.writer import FileWriter
from .. import log_dirs, settings
from ..errors import GraphOnlyError
from ..tensorflow_1 import behaviour
from ..tf_keras_1_15.callbacks import take_charge_of


def prepare() -> None:
    behaviour.hide_deprecations()
    for module in (ops, tf.compat.v1):
        wrap(module, "disable_eager_execution", _refuse_graph_mode)
    if settings.current.log_dir is not None:
        _move_logs()


def _refuse_graph_mode(disable: Function) -> None:
    raise GraphOnlyError.about("Turning eager execution off", "remove the call")


def _move_logs() -> None:
    @around(TensorBoard, "__init__")
    def move_board(initialize: Function, board: Any, *args: Any, **kwargs: Any) -> None:
        initialize(board, *args, **kwargs)
        take_charge_of(board)

    @around(FileWriter, "__init__")
    def move_writer(initialize: Function, writer: Any, logdir: Any, *args: Any, **kwargs: Any) -> None:
        initialize(writer, log_dirs.redirect(logdir), *args, **kwargs)

    @around(tf.summary, "create_file_writer")
    def move_new_writer(create: Function, logdir: Any, *args: Any, **kwargs: Any) -> Any:
        return create(log_dirs.redirect(logdir) if called_by_old(2) else logdir, *args, **kwargs)
