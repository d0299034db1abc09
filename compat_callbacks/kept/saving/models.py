"""Files of whole models, in HDF5."""

import hashlib
import os
import shlex
import shutil
import tempfile
from typing import Any

import h5py

from ...internals.shapes import Model
from .. import registry
from .weights import keras_release, may_write


@registry.helper
def save_model(model: Model, filepath: Any, overwrite: bool = True, include_optimizer: bool = True) -> None:
    """`model.save`, which writes HDF5 whatever the file's name, unless that ends in `.keras`.

    To drop it, use `model.save` with a name that ends in `.keras`, and change whatever reads the file.

    Args:
        model: The model.
        filepath: The file, of any name.
        overwrite: If false, it asks before it replaces a file.
        include_optimizer: Whether to save the optimizer too.

    Example:

    ```python
    kept.save_model(model, "digits.model")
    ```
    """
    if str(filepath).endswith(".keras"):
        model.save(filepath, overwrite=overwrite)
    elif may_write(filepath, overwrite):
        model.save(draft := f"{filepath}.draft.h5", include_optimizer=include_optimizer)
        os.replace(draft, filepath)


@registry.helper
def load_model(filepath: Any, custom_objects: Any = None, compile: bool = True, **options: Any) -> Model:
    """Keras 3's `load_model` for HDF5 of any name, with an optimizer that can go on training.

    Keras 3 would misread a file of an older Keras. For such a file it loads the converted one beside it, or
    else raises an error with the command that makes that. To drop it, save `.keras` files, and use
    `keras.models.load_model`.

    Args:
        filepath: The file, of any name.
        custom_objects: Your own layers and functions, by their names.
        compile: Whether to load the loss, the metrics and the optimizer.
        **options: For Keras's `load_model`.

    Example:

    ```python
    model = kept.load_model("digits.model")
    ```
    """
    import keras

    if not h5py.is_hdf5(filepath):
        os.stat(filepath)  # a missing file raises an `OSError`, which scripts catch to start afresh
        return keras.models.load_model(filepath, custom_objects, compile, **options)
    with h5py.File(filepath, "r") as file:
        if keras_release(file) < (3,):
            return keras.models.load_model(_converted(filepath), custom_objects, compile, **options)
        saved = file.get("optimizer_weights") if compile else None
        state = [saved[name][()] for name in saved.attrs["weight_names"]] if saved else []
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(filepath, os.path.join(folder, "model.h5"))
        with h5py.File(copy, "r+") as file:
            file.pop("optimizer_weights", None)  # Keras would build the optimizer for no weights
        model = keras.models.load_model(copy, custom_objects, compile, **options)
    if state:
        if len(state) > len(model.optimizer.variables):
            model.optimizer.build(model.trainable_variables)
        for variable, value in zip(model.optimizer.variables, state, strict=True):
            variable.assign(value)
    return model


def _converted(filepath: Any) -> str:
    """Its name comes from the old file's content, so it never stands for another model."""
    old, digest = os.path.abspath(filepath), hashlib.sha256()
    with open(old, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    new = f"{os.path.splitext(old)[0]}-{digest.hexdigest()[:8]}.keras"
    if not os.path.exists(new):
        command = shlex.join(["compat-callbacks", "convert", old, new])
        raise RuntimeError(f"Keras 3 would misread this file of an older Keras. Run: {command}")
    return new
