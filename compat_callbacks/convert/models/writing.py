"""Builds the new model, with its weights and its training's state, and saves it."""

import contextlib
import copy
import importlib
import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py
import tensorflow as tf

from ...errors import BadInputError
from ...internals.shapes import Model
from ..checking import inputs
from ..request import Gap, Request, Verdict, first_line
from . import building, gaps, keras_1, lambda_layers
from .compiling import Compilation, as_old_mean, is_masked
from .files import OldModel, Spec, specs_in
from .keras_2 import operators
from .layers import Context, Part, mark_kept_layers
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
    weights: Weights
    # Where each binding's variable is among the model's weights.
    places: list[int]
    # The saved loss of each output. Empty if the model is not compiled.
    losses: list[Any]
    loss_weights: list[float] | None
    frozen_models: list[str]
    training_gaps: list[Gap]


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


@contextlib.contextmanager
def _converting(request: Request) -> Iterator[None]:
    try:
        yield
    except BadInputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInputError(
            f"{request.old} is not a description that can be converted ({first_line(error)})."
        ) from error


def descriptions(request: Request, old: OldModel, supplied: Supplied, notes: list[str]) -> tuple[Spec, Spec]:
    """The model without its bytecode: for the old Keras, and as the new one is built from it."""
    with _converting(request):
        harmless = lambda_layers.without_bytecode(old, supplied, notes)
        spec = copy.deepcopy(harmless)
        keras_1.modernize(spec, is_keras_1=old.version < (2,))
        building.require_layers(spec)
        if old.is_from_tensorflow_2:
            operators.replace(spec, supplied)
            mark_kept_layers(spec)
        for layer in specs_in(spec) if old.vocabularies else ():
            layer["config"].update(old.vocabularies.get(layer["config"].get("name"), {}))
        _give_input_shape(spec, request)
    return harmless, spec


def build(request: Request, spec: Spec, context: Context) -> tuple[Part, Compilation | None]:
    with _converting(request):
        compilation = None if request.no_compile or request.predict_only else _compilation(spec, context)
        part = building.build(spec, context)
    context.supplied.raise_problems()
    assert part
    return part, compilation


def write(request: Request, old: OldModel, supplied: Supplied, path: Path, notes: list[str]) -> Written:
    context = Context(old, *target_keras(request), supplied, notes)
    harmless, spec = descriptions(request, old, supplied, notes)
    part, compilation = build(request, spec, context)
    model = part.layer
    weights = Weights(part, old)
    weights.load()
    freeze(part)
    frozen: list[str] = []
    if compilation:
        state = OptimizerState(part, weights, context)
        compilation.apply_to(model)
        state.restore(model)
        frozen = state.frozen_models
    elif not request.predict_only and any(
        as_old_mean("mse", each, old, context.kept) != "mse" for each in model.outputs
    ):
        context.note(
            "The old Keras counted masked steps in a loss: compile with `kept.MeanOfAllSteps(loss)`."
        )
    context.gaps[:0] = gaps.of_training(old, bool(compilation), any(map(is_masked, model.outputs)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are saving your model as an HDF5")
        if context.is_keras_3:
            model.save(path)
        else:
            _save_hdf5(model, path, context)
    places = {id(variable): place for place, variable in enumerate(model.weights)}
    return Written(
        harmless_spec=harmless,
        inputs=inputs_of(spec, model),
        trainable_count=len(model.trainable_weights),
        weights=weights,
        places=[places[id(binding.variable)] for binding in weights.bindings],
        losses=compilation.saved_losses if compilation else [],
        loss_weights=(compilation and compilation.loss_weights) or None,
        frozen_models=frozen,
        training_gaps=context.gaps,
    )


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
    if not saved:
        context.note("Not compiled: the file has no training settings.")
        return None
    if "inner_optimizer" in saved["optimizer_config"]["config"]:
        raise BadInputError(
            "The optimizer scales the loss for mixed precision, and its state cannot be carried over. Give "
            "--no-compile, and compile anew with `keras.optimizers.LossScaleOptimizer`."
        )
    # A layer of the user's may add the loss itself.
    adds_losses = any(
        each["class_name"] == "AddLoss" or context.supplied.overrides(each["class_name"])
        for each in specs_in(spec)
    )
    if not any(tf.nest.flatten(saved.get("loss"))) and not adds_losses:
        reason = (
            "the model's loss came from `add_loss`, which this Keras did not save. --no-compile converts the "
            "rest, for you to add the loss again."
        )
        context.gaps.append(Gap(Verdict.DIFFERENT, reason))
        return None
    outputs = spec["config"].get("output_layers")
    names = (
        sorted(outputs) if isinstance(outputs, dict) else [found[0] for found in building.references(outputs)]
    )
    return Compilation(saved, names or [spec["config"]["layers"][-1]["config"].get("name")], context)
