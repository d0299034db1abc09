"""Reads the descriptions in `.keras` files and SavedModels."""

import collections
import json
import zipfile
from pathlib import Path
from typing import Any

import tensorflow as tf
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
        graph = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs[0]
        described = _metadata(folder, graph)
    except DecodeError as error:
        raise ValueError(str(error)) from error
    objects = {number: json.loads(text) for number, text in described.items() if text}
    names = collections.Counter(facts.get("name") for facts in objects.values())
    numbers = {
        facts["name"]: number
        for number, facts in objects.items()
        if names[facts.get("name")] == 1 and "name" in facts
    }

    def completed(spec: dict[str, Any]) -> dict[str, Any]:
        config = spec.get("config")
        if "class_name" in spec and isinstance(config, dict) and config.get("name") in numbers:
            # A layer that is described twice and saved once is shared, though the file may not mark it.
            number = numbers[config["name"]]
            spec["shared_object_id"] = -1 - number  # apart from the file's own marks
            if "vocabulary" in config:
                config["vocabulary"] = (
                    _words(graph, number, bool(config.get("invert"))) or config["vocabulary"]
                )
        return spec

    root = json.loads(described[0], object_hook=completed)
    return {**root, "model_config": {"config": {}, **root, **root.get("model_config", {})}}


def _metadata(folder: Path, graph: Any) -> dict[int, str]:
    """By the number of the saved object. It has had a file of its own since TensorFlow 2.5."""
    own_file = folder / "keras_metadata.pb"
    if not own_file.exists():
        return {number: node.user_object.metadata for number, node in enumerate(graph.object_graph_def.nodes)}
    from tf_keras.protobuf.saved_metadata_pb2 import SavedMetadata

    return {node.node_id: node.metadata for node in SavedMetadata.FromString(own_file.read_bytes()).nodes}


def _words(graph: Any, number: int, is_inverted: bool) -> list[Any] | None:
    """A lookup's words are no weights, but constants of the function that fills its table."""
    objects = graph.object_graph_def
    node = objects.nodes[number]
    for name in ("_lookup_layer", "_index_lookup_layer", "lookup_table", "_initialize"):
        node = next(
            (objects.nodes[child.node_id] for child in node.children if child.local_name == name), node
        )
    if not node.function.concrete_functions:
        return None
    inputs = objects.concrete_functions[node.function.concrete_functions[0]].bound_inputs
    names = [objects.nodes[each].constant.operation for each in inputs]
    found = {
        op.name: tf.make_ndarray(op.attr["value"].tensor) for op in graph.graph_def.node if op.name in names
    }
    columns = [found[name] for name in names if name in found]
    if len(columns) != 2:
        return None
    return [
        word.decode() if isinstance(word, bytes) else word for word in columns[bool(is_inverted)].tolist()
    ]
