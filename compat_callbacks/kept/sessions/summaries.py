"""Summaries that a step returns, with the tags and contents of TensorFlow 1's."""

import re
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.core.framework.summary_pb2 import SummaryMetadata

from ...internals.shapes import Nested, Tensor
from .. import registry
from .collecting import collect


def _tagged_summary(tag: str, make: Callable[[str], Tensor]) -> Tensor:
    """A tag is a name scope: it gets a number if the trace has used it, unless it ends in a slash."""
    with tf.name_scope(re.sub(r"[^-/\w.]", "_", tag).lstrip("/")) as scope:
        summary = make(scope.rstrip("/"))
    collect("summaries", summary)
    return summary


@registry.helper
def scalar_summary(tag: str, value: Any) -> Tensor:
    """A summary of a number for `write_summaries`, which is also collected in "summaries".

    To drop it, call `tf.summary.scalar` while a writer is the default.

    Example:

    ```python
    summary = kept.scalar_summary("loss", loss)
    ```
    """
    return _tagged_summary(tag, lambda tag: tf.raw_ops.ScalarSummary(tags=tag, values=value))


@registry.helper
def histogram_summary(tag: str, values: Any) -> Tensor:
    """A summary of a histogram for `write_summaries`, which is also collected in "summaries".

    To drop it, call `tf.summary.histogram` while a writer is the default.

    Example:

    ```python
    summary = kept.histogram_summary("weights", kernel)
    ```
    """
    return _tagged_summary(tag, lambda tag: tf.raw_ops.HistogramSummary(tag=tag, values=values))


@registry.helper
def image_summary(tag: str, images: Any, max_outputs: int = 3) -> Tensor:
    """A summary of rescaled images for `write_summaries`, which is also collected in "summaries".

    To drop it, call `tf.summary.image` while a writer is the default.

    Example:

    ```python
    summary = kept.image_summary("inputs", images)
    ```
    """
    return _tagged_summary(
        tag, lambda tag: tf.raw_ops.ImageSummary(tag=tag, tensor=images, max_images=max_outputs)
    )


@registry.helper
def text_summary(tag: str, text: Any) -> Tensor:
    """A summary of text for `write_summaries`, which is also collected in "summaries".

    To drop it, call `tf.summary.text` while a writer is the default.

    Example:

    ```python
    summary = kept.text_summary("sample", words)
    ```
    """
    metadata = SummaryMetadata(plugin_data={"plugin_name": "text"}).SerializeToString()
    text = tf.convert_to_tensor(text, tf.string)
    return _tagged_summary(
        tag,
        lambda tag: tf.raw_ops.TensorSummaryV2(tag=tag, tensor=text, serialized_summary_metadata=metadata),
    )


@registry.helper
def write_summaries(writer: Any, summaries: Nested, step: Any = None) -> None:
    """Write summaries that a step has returned, as `FileWriter.add_summary` did.

    To drop it, call the functions of `tf.summary` inside `with writer.as_default(step):`.

    Args:
        writer: A result of `tf.summary.create_file_writer`.
        summaries: One summary, or lists, tuples and dictionaries of them.
        step: Their step, which is 0 by default.

    Example:

    ```python
    kept.write_summaries(writer, summaries, step)
    ```
    """
    # Serialized messages merge when they are joined.
    merged = b"".join(part.numpy() if tf.is_tensor(part) else part for part in tf.nest.flatten(summaries))
    with writer.as_default():
        tf.summary.experimental.write_raw_pb(merged, step=0 if step is None else int(step))
