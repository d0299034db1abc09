"""Files of weights, in Keras 2's HDF5 layout."""

import os
import re
import sys
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

import h5py
import numpy as np

from ...internals.shapes import Model, Variable
from .. import registry

_OF_THE_MODEL_ITSELF = "top_level_model_weights"


@registry.helper
def save_weights(model: Model, filepath: Any, overwrite: bool = True) -> None:
    """`model.save_weights`, which writes Keras 2's HDF5 whatever the file's name.

    Every Keras reads that under a name that ends in `.h5` or `.hdf5`. To drop it, use `model.save_weights`
    with a name that ends in `.weights.h5`, and change whatever reads the file.

    Args:
        model: The model.
        filepath: The file, of any name.
        overwrite: If false, it asks before it replaces a file.

    Example:

    ```python
    kept.save_weights(model, "best.hdf5")
    ```
    """
    if not may_write(filepath, overwrite):
        return
    values = dict(zip(map(id, model.weights), model.get_weights(), strict=True))
    layer_class = next(kind for kind in type(model).__mro__ if kind.__name__ == "Layer")
    keras_version = sys.modules[layer_class.__module__.partition(".")[0]].__version__
    with h5py.File(filepath, "w") as file:
        file.attrs.update(backend="tensorflow", keras_version=keras_version)
        file.attrs["layer_names"] = [layer.name.encode() for layer in model.layers]
        for layer, weights in _weights_by_layer(model):
            group = file.create_group(_OF_THE_MODEL_ITSELF if layer is model else layer.name)
            names = [getattr(weight, "path", weight.name) for weight in weights]
            names = [name + f"_{place}" * (names.count(name) > 1) for place, name in enumerate(names)]
            group.attrs["weight_names"] = [name.encode() for name in names]
            for name, weight in zip(names, weights, strict=True):
                group[name] = values[id(weight)]


@registry.helper
def load_weights(
    model: Model,
    filepath: Any,
    by_name: bool = False,
    skip_mismatch: bool = False,
    *,
    numbered_from_one: bool = False,
    own_names: Collection[str] = (),
) -> None:
    """`model.load_weights` for HDF5 of any name and age, also with the weights of cuDNN's layers.

    It sets all of the weights or none. To drop it, load the file once, save it as `NAME.weights.h5` with
    `model.save_weights`, and use `model.load_weights` on that.

    Args:
        model: The model.
        filepath: A file of weights, or of a whole model.
        by_name: Whether layers are matched by their names, and not by their order.
        skip_mismatch: With `by_name`, whether to leave out the weights that do not fit.
        numbered_from_one: Whether the script was written for standalone Keras, whose first unnamed `Dense`
            was `dense_1`. Today's is `dense`, and its `dense_1` is the second.
        own_names: The names of that form that the script itself gives to layers.

    Example:

    ```python
    kept.load_weights(model, "best.hdf5", by_name=True)
    ```
    """
    if not _has_old_layout(filepath):
        options = {"by_name": by_name, "skip_mismatch": skip_mismatch}
        model.load_weights(filepath, **{name: True for name in options if options[name]})
        return
    values = dict(zip(map(id, model.weights), model.get_weights(), strict=True))
    layers = [(layer, weights) for layer, weights in _weights_by_layer(model) if weights]
    with h5py.File(filepath, "r") as file:
        root = file if _names(file, "layer_names") else file["model_weights"]
        names = [*_names(root, "layer_names"), *{_OF_THE_MODEL_ITSELF} & set(root)]
        saved = [name for name in names if _names(root[name], "weight_names")]
        if by_name:
            shift = numbered_from_one and keras_release(root) < (2, 15)
            names = [
                _saved_name(layer, model, saved, shift and layer.name not in own_names) for layer, _ in layers
            ]
        elif len(names := saved) != len(layers):
            raise ValueError(f"{filepath} has {len(saved)} layers with weights, and the model {len(layers)}.")
        for name, (layer, weights) in zip(names, layers, strict=True):
            if name in saved:
                fitting = _fitting(root[name], layer, weights, by_name and skip_mismatch)
                values.update((id(weight), array) for weight, array in fitting)
    model.set_weights(list(values.values()))
    for layer, _ in layers:
        if hasattr(layer, "finalize_state"):
            layer.finalize_state()


def may_write(filepath: Any, overwrite: bool) -> bool:
    return overwrite or not os.path.exists(filepath) or input(f"Overwrite {filepath}? [y/n] ") == "y"


def keras_release(group: h5py.Group) -> tuple[int, ...]:
    """Keras 1 did not always note it."""
    return tuple(map(int, re.findall(r"\d+", _text(group.attrs.get("keras_version", "1")))))


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


def _names(group: h5py.Group, key: str) -> list[str]:
    """Keras 2 wrote a long list in numbered parts."""
    parts = [key, *(f"{key}{number}" for number in range(len(group.attrs)))]
    return [_text(name) for part in parts for name in group.attrs.get(part, ())]


def _has_old_layout(filepath: Any) -> bool:
    """A missing file raises an `OSError`, which scripts catch to start afresh."""
    if not h5py.is_hdf5(filepath) and (
        zipfile.is_zipfile(filepath) or os.path.isdir(filepath) or os.path.exists(f"{filepath}.index")
    ):
        return False
    with h5py.File(filepath, "r") as file:
        return bool(_names(file, "layer_names")) or "model_weights" in file


def _weights_by_layer(model: Model) -> list[tuple[Any, list[Variable]]]:
    """The model comes last, with the weights that no layer has."""
    found = [(layer, layer.trainable_weights + layer.non_trainable_weights) for layer in model.layers]
    taken = {id(weight) for _, weights in found for weight in weights}
    return [*found, (model, [weight for weight in model.weights if id(weight) not in taken])]


def _saved_name(layer: Any, model: Model, saved: list[str], is_shifted: bool) -> str:
    """The name that a layer has in a file. Kerases spell and number their automatic names differently."""

    def parts(name: str) -> tuple[str, int]:
        stem, _, number = name.rpartition("_")
        return (stem.replace("_", ""), int(number)) if number.isdigit() else (name.replace("_", ""), 0)

    if layer is model:
        return _OF_THE_MODEL_ITSELF
    kind, number = parts(layer.name)
    if (
        kind == "functional"
        and layer.name not in saved
        and any(parts(n)[0] in (kind, "model") for n in saved)
    ):
        raise ValueError(f"Give the inner model {layer.name} the `name` that it has among {saved}.")
    is_automatic = kind == type(layer).__name__.lower() or (kind == "model" and hasattr(layer, "layers"))
    # Standalone Keras numbered every automatic name, so a bare one in its file is the script's own.
    if not is_automatic or (layer.name in saved and not (is_shifted and number)):
        return layer.name
    return next((name for name in saved if parts(name) == (kind, number + is_shifted)), "")


def _fitting(
    group: h5py.Group, layer: Any, weights: list[Variable], skips: bool
) -> list[tuple[Variable, Any]]:
    """Each weight of a layer with its saved value."""
    # Where an inner model is frozen, Kerases put its moving averages in different places.
    names = sorted(_names(group, "weight_names"), key=lambda name: "moving_" in name.rpartition("/")[2])
    weights = sorted(weights, key=lambda weight: "moving_" in weight.name.rpartition("/")[2])
    arrays = [group[name][()] for name in names]
    if _text(group.parent.attrs.get("backend", "")) == "theano" and any(array.ndim > 2 for array in arrays):
        raise ValueError(
            f"Theano's kernels are mirrored: run `compat-callbacks convert` on {group.file.filename}."
        )
    pairs = []
    if len(arrays) == len(weights):
        for place, weight in enumerate(weights[:-1]):
            if "recurrent_kernel" in weight.name and place:
                _rearrange(arrays, place, tuple(weights[place + 1].shape))
        pairs = [pair for pair in zip(weights, arrays, strict=True) if tuple(pair[0].shape) == pair[1].shape]
    if len(pairs) != len(weights):
        shapes = ([tuple(each.shape) for each in side] for side in (weights, arrays))
        words = "The layer {} has weights of the shapes {}, and the file has {}.".format(layer.name, *shapes)
        if not skips:
            raise ValueError(words)
        warnings.warn(words, stacklevel=3)
    return pairs


def _rearrange(arrays: list[np.ndarray], place: int, bias_shape: tuple[int, ...]) -> None:
    """Turns the arrays around a recurrent kernel from or into cuDNN's layout, if the bias asks for it."""
    kernel, recurrent, bias = arrays[place - 1 : place + 2]
    units, width = recurrent.shape[0], recurrent.shape[-1]
    gates, of_cudnn = width // units, (2 * width,)
    plain = (2, width) if gates == 3 else (width,)
    if (bias.shape, bias_shape) == (of_cudnn, plain):
        matrices = [matrix_from_cudnn(matrix, gates) for matrix in (kernel, recurrent)]
        bias = bias.reshape(2, -1) if gates == 3 else bias.reshape(2, -1).sum(axis=0)
    elif (bias.shape, bias_shape) == (plain, of_cudnn):
        blocks = (np.hsplit(matrix, gates) for matrix in (kernel, recurrent))
        matrices = [np.hstack([block.T.reshape(block.shape) for block in each]) for each in blocks]
        bias = bias.ravel() if gates == 3 else np.tile(bias / 2, 2)
    else:
        return
    arrays[place - 1 : place + 2] = [*matrices, bias]


def matrix_from_cudnn(matrix: np.ndarray, gates: int) -> np.ndarray:
    """cuDNN reads each gate's block as (units, inputs)."""
    return np.hstack([block.reshape(block.shape[::-1]).T for block in np.hsplit(matrix, gates)])
