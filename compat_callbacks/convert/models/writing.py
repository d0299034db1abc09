"""Builds the new model, with its weights and its training's state, and saves it."""

import copy
import importlib
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py

from ...errors import BadInputError
from ...internals.shapes import Model
from ..checking import inputs
from ..request import Request, first_line
from . import building, keras_1, lambda_layers
from .compiling import Compilation
from .files import OldModel, Spec, specs_in
from .layers import Context
from .optimizer_state import OptimizerState
from .readers import inputs_of
from .supplied import Supplied
from .weights import Weights, freeze


@dataclass(frozen=True)
class Written:
    # The old description, with formulas in the place of bytecode.
    harmless_spec: Spec
    inputs: list[inputs.Input]
    trainable_count: int


def target_keras(request: Request) -> tuple[ModuleType, ModuleType]:
    """The Keras that NEW is for, and its kept parts."""
    is_tf_keras = request.to == "tf-keras"
    if not is_tf_keras and request.new.suffix != ".keras":
        raise BadInputError(
            f"Keras 3 loads this format only from a name that ends in .keras, not {request.new}."
        )
    keras = importlib.import_module("tf_keras" if is_tf_keras else "keras")
    if not is_tf_keras and not hasattr(keras, "ops"):
        raise BadInputError("This TensorFlow comes without Keras 3. Upgrade it, or give --to tf-keras.")
    return keras, importlib.import_module("compat_callbacks.kept" + ".tf_keras" * is_tf_keras)


def write(request: Request, old: OldModel, supplied: Supplied, path: Path, notes: list[str]) -> Written:
    context = Context(old, *target_keras(request), supplied, notes)
    try:
        harmless = lambda_layers.without_bytecode(old.spec, supplied, notes)
        spec = copy.deepcopy(harmless)
        keras_1.modernize(spec, is_keras_1=old.version < (2,))
        _give_input_shape(spec, request)
        compilation = None if request.no_compile else _compilation(spec, context)
        part = building.build(spec, context)
    except BadInputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInputError(
            f"{request.old} is not a description that can be converted ({first_line(error)})."
        ) from error
    supplied.raise_problems()
    assert part
    model = part.layer
    weights = Weights(part, old)
    weights.load()
    freeze(part)
    if compilation:
        state = OptimizerState(part, weights, context)
        compilation.apply_to(model)
        state.restore(model)
        _note_masked_loss(model, context)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are saving your model as an HDF5")
        if context.is_keras_3:
            model.save(path)
        else:
            _save_hdf5(model, path, context)
    return Written(harmless, inputs_of(spec, model), len(model.trainable_weights))


def _save_hdf5(model: Model, path: Path, context: Context) -> None:
    """Graph mode reads no other format, and `load_model` reads this one under any name."""
    interim = path.with_name("interim.h5")
    context.keras.models.save_model(model, str(interim), save_format="h5")
    with h5py.File(interim, "r+") as file:
        described = json.loads(file.attrs["model_config"], object_hook=_under_registered_name)
        file.attrs["model_config"] = json.dumps(described)
    interim.replace(path)


def _under_registered_name(described: dict[str, Any]) -> dict[str, Any]:
    """tf-keras writes a nested layer's registered name apart, and reads only its class name from HDF5."""
    if "class_name" in described and ">" in (described.get("registered_name") or ""):
        described["class_name"] = described["registered_name"]
    return described


def _give_input_shape(spec: Spec, request: Request) -> None:
    if spec["class_name"] != "Sequential" or building.input_config(spec):
        return
    if not request.inputs:
        raise BadInputError(f"{request.old} does not say what shape its input has. Show one with --inputs.")
    example = next(iter(inputs.read_arrays(request.inputs).values()))
    spec["config"]["build_input_shape"] = [None, *example.shape[1:]]


def _compilation(spec: Spec, context: Context) -> Compilation | None:
    saved = context.old.training
    has_added_terms = any(each["class_name"] in building.ADDED_BY_HAND for each in specs_in(spec))
    if saved and (has_added_terms or not saved.get("loss")):
        context.note(
            "Not compiled: the terms of `add_loss` and `add_metric` are not carried over. Add them again."
        )
        return None
    if not saved:
        context.note("Not compiled: the file has no training settings.")
        return None
    names = [found[0] for found in building.references(spec["config"].get("output_layers"))]
    return Compilation(saved, names or [spec["config"]["layers"][-1]["config"].get("name")], context)


def _note_masked_loss(model: Model, context: Context) -> None:
    is_masked = any(getattr(output, "_keras_mask", None) is not None for output in model.outputs)
    if is_masked and (context.old.is_tf_keras or context.old.version >= (2, 3)):
        context.note(
            "Training will differ: the loss was a mean over all steps, and is one over the unmasked ones."
        )
