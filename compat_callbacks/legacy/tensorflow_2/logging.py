"""TensorFlow 2's summary writer, made to follow `--log-dir`."""

from typing import Any

from tensorflow.python.ops import summary_ops_v2

from .. import log_dirs


def create_file_writer(logdir: Any, *args: Any, **kwargs: Any) -> Any:
    return summary_ops_v2.create_file_writer_v2(log_dirs.redirect(logdir), *args, **kwargs)
