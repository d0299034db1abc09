"""The embedding projector's files: checkpoints written by a Saver, and their config."""

import re
from collections.abc import Mapping

import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig
from tensorflow.python.training.checkpoint_state_pb2 import CheckpointState

from ..internals.locations import absolute
from .dialects import EMBEDDING_CHECKPOINT, EMBEDDING_SUFFIX, PROJECTOR_CONFIG, clean_tag

_STATE_FILE = "checkpoint"
_CHECKPOINTS_KEPT = 5


class ProjectorFiles:
    """They all stand in one run's folder, where TensorBoard finds them from any parent folder."""

    def __init__(self, log_dir: str, label_paths: Mapping[str, str]) -> None:
        # TensorBoard takes a checkpoint's path in the config as relative to its own working folder.
        self._log_dir = absolute(log_dir)
        self._label_paths = label_paths
        self.saved: list[str] = []

    def take_over(self, names: list[str]) -> None:
        """Go on from an earlier run's checkpoints, as far as they are in this folder."""
        ours = (name for name in names if re.fullmatch(rf"{re.escape(EMBEDDING_CHECKPOINT)}-\d+", name))
        self.saved = [name for name in ours if tf.io.gfile.exists(self._in_log_dir(f"{name}.index"))]

    def save(self, points: Mapping[str, np.ndarray], epoch: int) -> None:
        """`points` has a matrix for each layer name."""
        prefix = self._in_log_dir(EMBEDDING_CHECKPOINT)
        tf.io.gfile.makedirs(self._log_dir)
        # A graph of its own works in every runtime, and adds no variables to the user's checkpoints.
        with tf.Graph().as_default(), tf.device("/cpu:0"):
            feed, variables = {}, []
            for layer_name, matrix in points.items():
                source = tf.compat.v1.placeholder(tf.float32, matrix.shape)
                feed[source] = matrix
                variables.append(tf.Variable(source, name=_variable_name(layer_name), trainable=False))
            saver = tf.compat.v1.train.Saver(variables)
            with tf.compat.v1.Session() as session:
                session.run([variable.initializer for variable in variables], feed)
                saver.save(session, prefix, epoch, write_meta_graph=False, write_state=False)
        name = f"{EMBEDDING_CHECKPOINT}-{epoch}"
        self.saved = [*(old for old in self.saved if old != name), name]
        if len(self.saved) > _CHECKPOINTS_KEPT:
            tf.compat.v1.train.remove_checkpoint(self._in_log_dir(self.saved.pop(0)))
        self._write_config(list(points))

    def _write_config(self, layer_names: list[str]) -> None:
        config = ProjectorConfig()
        for name in layer_names:
            config.embeddings.add(
                tensor_name=f"{_variable_name(name)}:0", metadata_path=self._label_paths.get(name)
            )
        state = tf.train.get_checkpoint_state(self._log_dir)
        if state is None or EMBEDDING_CHECKPOINT in state.model_checkpoint_path:
            # TensorBoard finds the tensors through these relative paths, also in a moved folder.
            state = CheckpointState(
                model_checkpoint_path=self.saved[-1], all_model_checkpoint_paths=self.saved
            )
            self._write_text(_STATE_FILE, state)
        else:
            # The state file lists the user's own checkpoints, and their resume depends on it.
            config.model_checkpoint_path = self._in_log_dir(self.saved[-1])
        self._write_text(PROJECTOR_CONFIG, config)

    def _write_text(self, name: str, message: object) -> None:
        path = self._in_log_dir(name)
        with tf.io.gfile.GFile(path + ".tmp", "w") as file:
            file.write(text_format.MessageToString(message))
        tf.io.gfile.rename(path + ".tmp", path, overwrite=True)

    def _in_log_dir(self, name: str) -> str:
        return tf.io.gfile.join(self._log_dir, name)


def _variable_name(layer_name: str) -> str:
    # Op names are ASCII, and do not start with punctuation.
    return clean_tag(layer_name.encode("ascii", "replace").decode()).lstrip("_-") + EMBEDDING_SUFFIX
