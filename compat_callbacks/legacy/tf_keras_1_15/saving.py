"""The old ways of saving a model: YAML, the order of `save`'s arguments, and bytecode that cannot load."""

import json
import os
from typing import Any

import h5py
from tf_keras.src.engine import training
from tf_keras.src.preprocessing.text import Tokenizer
from tf_keras.src.saving import saving_api
from tf_keras.src.saving.legacy import model_config
from tf_keras.src.saving.legacy import save as old_format
from tf_keras.src.utils import generic_utils

from ...internals.old_yaml import parse_yaml
from ...internals.patching import Function, around, wrap
from ...internals.shapes import Model
from ...old_apis import behaviours, idioms
from ..hooks import notice
from ..release import had
from .saved_functions import dump_function, load_function
from .tf_optimizer import TrainOptimizer


def to_yaml(model: Model, **kwargs: Any) -> str:
    import yaml

    return str(yaml.safe_dump(json.loads(model.to_json()), **kwargs))


def model_from_yaml(yaml_string: str, custom_objects: Any = None) -> Any:
    return model_config.model_from_config(parse_yaml(yaml_string), custom_objects)


def note_file_name(filepath: Any) -> None:
    if isinstance(filepath, str | os.PathLike) and not os.fspath(filepath).endswith((".h5", ".hdf5")):
        notice.record(idioms.SAVE_FORMAT)


def _restore_weight_files() -> None:
    """Today the ending `.weights.h5` picks a new format, which graph mode cannot write."""

    def has_new_ending(filepath: Any) -> bool:
        return str(filepath).endswith(".weights.h5")

    @around(saving_api, "save_weights")
    def save_weights(original: Function, model: Model, filepath: Any, *args: Any, **kwargs: Any) -> None:
        (old_format.save_weights if has_new_ending(filepath) else original)(model, filepath, *args, **kwargs)

    @around(saving_api, "load_weights")
    def load_weights(original: Function, model: Model, filepath: Any, **kwargs: Any) -> Any:
        if has_new_ending(filepath) and h5py.is_hdf5(filepath):
            with h5py.File(filepath, "r") as file:
                if "keras_version" in file.attrs:
                    original = old_format.load_weights
        return original(model, filepath, **kwargs)


def apply() -> None:
    # Old pickles lack these.
    Tokenizer.analyzer = Tokenizer.oov_token = None
    training.Model.to_yaml = to_yaml
    _restore_weight_files()

    @around(training.Model, "save")
    def save(
        original: Function,
        model: Model,
        filepath: Any,
        overwrite: bool = True,
        include_optimizer: bool = True,
        save_format: str | None = None,
        signatures: Any = None,
        **kwargs: Any,
    ) -> None:
        if save_format is None and had(behaviours.TENSORFLOW_1):
            note_file_name(filepath)
            save_format = "h5"
        include_optimizer = include_optimizer and not isinstance(model.optimizer, TrainOptimizer)
        original(
            model,
            filepath,
            overwrite,
            save_format,
            include_optimizer=include_optimizer,
            signatures=signatures,
            **kwargs,
        )

    wrap(generic_utils, "func_load", load_function)
    wrap(generic_utils, "func_dump", dump_function)
