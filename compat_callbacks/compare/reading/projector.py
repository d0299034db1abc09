"""The embedding projector's tensors. TensorFlow is imported only to read one that both logs have."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import BadInputError
from ...summaries.dialects import EMBEDDING_CHECKPOINT, PROJECTOR_CONFIG, V2
from .logs import Series


@dataclass(frozen=True)
class CheckpointTensor:
    checkpoint: Path
    name: str

    def load(self) -> np.ndarray:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        import tensorflow as tf

        try:
            return np.asarray(tf.train.load_variable(str(self.checkpoint), self.name), np.float64)
        except tf.errors.OpError as error:
            raise ValueError(f"{self.checkpoint} does not give {self.name}: {error.message}") from error


@dataclass(frozen=True)
class TextTensor:
    path: Path

    def load(self) -> np.ndarray:
        return np.loadtxt(self.path, delimiter="\t", ndmin=2)


def projector_series(root: Path, folder: str) -> list[Series]:
    """The tensors that the run's projector config names, if it has one."""
    places = (root / folder / run / PROJECTOR_CONFIG for run in ("", V2.train_run))
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        return []
    from google.protobuf import text_format
    from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig

    try:
        config = text_format.Parse(path.read_bytes(), ProjectorConfig(), allow_unknown_field=True)
    except (text_format.ParseError, UnicodeDecodeError) as error:
        raise BadInputError(f"{path}: not a projector config: {error}") from error
    checkpoints = _checkpoints(path.parent)
    found = []
    for embedding in config.embeddings:
        name = embedding.tensor_name.removesuffix(":0") or embedding.tensor_path
        points: dict[int, object] = {step: CheckpointTensor(at, name) for step, at in checkpoints.items()}
        if embedding.tensor_path:
            points = {0: TextTensor(path.parent / embedding.tensor_path)}
        steps, values = np.array(list(points), np.int64), np.array(list(points.values()), object)
        found.append(Series(folder, name, "projector", False, steps, steps, np.zeros_like(steps), values))
    return found


def _checkpoints(folder: Path) -> dict[int, Path]:
    indexes = sorted([*folder.glob("*.index"), *folder.glob(f"{V2.train_run}/*.index")])
    from_callback = [index for index in indexes if index.name.startswith(EMBEDDING_CHECKPOINT)]
    found = {}
    for index in from_callback or indexes:
        step = re.search(r"-(\d{1,18})$", index.stem)
        found[int(step[1]) if step else 0] = index.with_suffix("")
    return dict(sorted(found.items()))
