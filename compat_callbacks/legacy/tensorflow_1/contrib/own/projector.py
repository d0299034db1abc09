"""`tf.contrib.tensorboard.plugins.projector`."""

import os
from typing import Any

import tensorflow as tf
from tensorboard.plugins import projector


def visualize_embeddings(summary_writer: Any, config: Any) -> None:
    """Takes a writer, where TensorBoard's own now documents a folder."""
    folder = (
        summary_writer.get_logdir() if hasattr(summary_writer, "get_logdir") else os.fspath(summary_writer)
    )
    tf.io.gfile.makedirs(folder)
    projector.visualize_embeddings(folder, config)
