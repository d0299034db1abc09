"""Reads the descriptions in `.keras` files and SavedModels."""

import json
import zipfile
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

_LARGEST_DESCRIPTION = 1 << 28


def facts_of_archive(path: Path) -> dict[str, Any]:
    """With the keys that an HDF5 file's attributes have."""
    with zipfile.ZipFile(path) as archive:
        model, about = (_json_in(archive, name) for name in ("config.json", "metadata.json"))
    training = model.get("compile_config")
    if training:
        training = {**training, "optimizer_config": _described(training["optimizer"])}
    return {"keras_version": about["keras_version"], "model_config": model, "training_config": training}


def _described(optimizer: Any) -> Any:
    """A script that named its optimizer got the defaults, and the file has only that name."""
    if not isinstance(optimizer, str):
        return optimizer
    from tf_keras import optimizers

    made = optimizers.get(optimizer)
    return json.loads(
        json.dumps({"class_name": type(made).__name__, "config": made.get_config()}, default=float)
    )


def _json_in(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(name).file_size > _LARGEST_DESCRIPTION:
        raise ValueError(f"its {name} has more than {_LARGEST_DESCRIPTION:,} bytes")
    return json.loads(archive.read(name))


def facts_of_saved_model(folder: Path) -> dict[str, Any]:
    try:
        root = json.loads(_root_metadata(folder))
    except DecodeError as error:
        raise ValueError(str(error)) from error
    return {**root, "model_config": {"config": {}, **root, **root.get("model_config", {})}}


def _root_metadata(folder: Path) -> str:
    """It has had a file of its own since TensorFlow 2.5."""
    own_file = folder / "keras_metadata.pb"
    if not own_file.exists():
        saved = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
        return saved.meta_graphs[0].object_graph_def.nodes[0].user_object.metadata
    from tf_keras.protobuf.saved_metadata_pb2 import SavedMetadata

    nodes = SavedMetadata.FromString(own_file.read_bytes()).nodes
    return {node.node_path: node.metadata for node in nodes}["root"]
