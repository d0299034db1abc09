"""Reads what a plain run printed and saved into flat lists of values. It shares nothing with `ab`."""

import io
import json
import pickle
import re
import zipfile
from decimal import Decimal

import h5py
import numpy as np
from PIL import Image

# Their names and formats are the port's to choose, so models are a list of lists of weights.
MODELS = "saved models"
_TOKEN = re.compile(r"(-?\d+(\.\d*)?(e[-+]?\d+)?)|[^\W\d]+|\S")
_NO_WEIGHT = re.compile("optimizer|metrics|save_counter|OBJECT_GRAPH", re.IGNORECASE)
_PART_OF_A_CHECKPOINT = re.compile(r"checkpoint|.*\.data-\d+-of-\d+")


def of_text(text):
    """Words, whole numbers, and decimals that know their last digit. White space is left out."""
    return [
        Decimal(token[0]) if token[2] or token[3] else int(token[0]) if token[1] else token[0]
        for token in _TOKEN.finditer(text)
    ]


def of_folder(folder):
    found = {MODELS: []}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder)
        if (weights := _weights(path)) is not None:
            found[MODELS].append([array for key, array in weights.items() if not _NO_WEIGHT.search(key)])
        elif "tfevents" in path.name:
            found.setdefault(f"the logs in {name.parent}", []).extend(_flat(_scalars(path)))
        elif not _PART_OF_A_CHECKPOINT.fullmatch(path.name):
            found[str(name)] = list(_flat(_content(path)))
    return found


def _weights(path):
    if path.suffix == ".index":
        import tensorflow as tf

        reader = tf.train.load_checkpoint(str(path.with_suffix("")))
        return {key: np.asarray(reader.get_tensor(key)) for key in reader.get_variable_to_shape_map()}
    if path.suffix == ".keras":
        with zipfile.ZipFile(path) as archive:
            return _datasets(io.BytesIO(archive.read("model.weights.h5")))
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            is_model = {"layers", "vars", "model_weights"} & set(file)
        return _datasets(path) if is_model else None
    return None


def _datasets(source):
    with h5py.File(source) as file:
        names = []
        file.visit(names.append)
        return {name: np.asarray(file[name]) for name in names if isinstance(file[name], h5py.Dataset)}


def _scalars(path):
    import tensorflow as tf

    return sorted(
        (value.tag, event.step, tf.make_ndarray(value.tensor).tolist())
        for event in tf.compat.v1.train.summary_iterator(str(path))
        for value in event.summary.value
    )


def _content(path):
    match path.suffix:
        case ".h5" | ".hdf5":
            with h5py.File(path) as file:
                return [dict(file.attrs), _datasets(path)]
        case ".npy":
            return np.load(path)
        case ".npz":
            with np.load(path) as arrays:
                return dict(arrays)
        case ".png":
            with Image.open(path) as image:
                return np.asarray(image.convert("RGBA"), float)
        case ".json":
            return json.loads(path.read_text())
        case ".p" | ".pkl" | ".pickle":
            return pickle.loads(path.read_bytes())
    return of_text(path.read_text())


def _flat(value):
    match value:
        case dict():
            yield from _flat(sorted(value.items(), key=lambda item: str(item[0])))
        case list() | tuple():
            yield from ["[", *(leaf for each in value for leaf in _flat(each)), "]"]
        case np.generic():
            yield value.item()
        case np.ndarray() | str() | int() | float() | Decimal() | None:
            yield value
        case _:
            yield from _flat(vars(value))
