"""Tells what OLD is, from its contents where it can. Imports no TensorFlow."""

import enum
from pathlib import Path
from typing import Literal

from ..errors import BadInputError

_HDF5 = b"\x89HDF\r\n\x1a\n"
_ZIP = b"PK\x03\x04"
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"ccopy_reg\n")


class Kind(enum.Enum):
    MODEL = "a Keras model"
    GRAPH = "a checkpoint or a frozen graph"
    LOGS = "a log"


def model_format(path: Path) -> Literal["hdf5", "archive", "saved_model", "pickle", "json", "yaml"] | None:
    if path.is_dir():
        return "saved_model"
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(_HDF5):
        return "hdf5"
    if start.startswith(_ZIP) and (path.suffix == ".keras" or b"metadata.json" in start):
        return "archive"
    if start.startswith(_PICKLE_STARTS):
        return "pickle"
    if path.suffix.lower() == ".json" or start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return "json"
    return "yaml" if path.suffix.lower() in (".yaml", ".yml") or b"class_name: " in start else None


def checkpoint_prefix(path: Path) -> Path | None:
    """`model.ckpt-5`, given that or any of its files."""
    is_part = path.suffix in (".meta", ".index") or path.suffix.startswith(".data-")
    prefix = path.with_suffix("") if is_part else path
    return prefix if any(Path(f"{prefix}{suffix}").is_file() for suffix in (".meta", ".index")) else None


def kind_of(path: Path, names_tensors: bool) -> Kind:
    if path.is_dir():
        return _kind_of_folder(path, names_tensors)
    if (
        path.is_file()
        and model_format(path)
        and path.suffix not in (".meta", ".index")
        and ".data-" not in path.suffix
    ):
        return Kind.MODEL
    if checkpoint_prefix(path):
        return Kind.GRAPH
    if not path.is_file():
        raise BadInputError(f"{path}: no such file, folder or checkpoint.")
    if path.suffix in (".pb", ".pbtxt"):
        return Kind.GRAPH
    if "tfevents" in path.name:
        return Kind.LOGS
    raise BadInputError(
        f"{path} is not a Keras model (HDF5, .keras, JSON, YAML, pickle), checkpoint, frozen .pb or log"
        + (": it is empty." if not path.stat().st_size else ".")
    )


def _kind_of_folder(path: Path, names_tensors: bool) -> Kind:
    """One folder often holds both a run's logs and its checkpoints."""
    if (path / "saved_model.pb").exists():
        # Before TensorFlow 2.5, Keras's description was inside the graph's file.
        if (path / "keras_metadata.pb").exists() or b'"model_config"' in (
            path / "saved_model.pb"
        ).read_bytes():
            return Kind.MODEL
        raise BadInputError(
            f"{path} is a SavedModel without Keras's description, so it has no layers to convert. "
            "`tf.saved_model.load` and `keras.layers.TFSMLayer` run it as it is."
        )
    has_logs = any(path.rglob("*tfevents*"))
    if any(path.glob("*.meta")) and (names_tensors or not has_logs):
        return Kind.GRAPH
    if has_logs:
        return Kind.LOGS
    raise BadInputError(f"{path} holds no event files, and no checkpoint with a .meta file.")
