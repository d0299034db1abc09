"""`tf.contrib.summary`, on the summary ops that TensorFlow still has."""

from typing import Any

from tensorflow.python.ops import summary_ops_v2 as ops

from .... import log_dirs

all_summary_ops = ops.all_v2_summary_ops
always_record_summaries = ops.always_record_summaries
audio = ops.audio
eval_dir = ops.eval_dir
flush = ops.legacy_raw_flush
generic = ops.generic
graph = ops.graph_v1
histogram = ops.histogram
image = ops.image
import_event = ops.import_event
initialize = ops.initialize
never_record_summaries = ops.never_record_summaries
record_summaries_every_n_global_steps = ops.record_summaries_every_n_global_steps
scalar = ops.scalar
should_record_summaries = ops.should_record_summaries
summary_writer_initializer_op = ops.summary_writer_initializer_op
SummaryWriter = ops.SummaryWriter


def create_file_writer(logdir: Any, *args: Any, **kwargs: Any) -> Any:
    return ops.create_file_writer(log_dirs.redirect(logdir), *args, **kwargs)


create_summary_file_writer = create_file_writer
