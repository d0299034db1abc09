"""Converts a Keras model, and checks the file that was written."""

import contextlib
import copy
import functools
import gc
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import BadInputError
from ...internals.leftovers import temporary_folder
from ...internals.shapes import Model
from ...old_apis.behaviours import ATTENTION_WITHOUT_MASK
from ...old_apis.packages import KERAS_VERSIONS
from ...old_apis.versions import KERAS_VERSION, TENSORFLOW_VERSION
from ..checking import inputs, keras_2_side, old_side, reference
from ..checking.judging import judge
from ..checking.reference import CannotCheckError, Results
from ..request import TEMPORARY, Gap, Outcome, Request, Verdict, first_line
from . import gaps, keras_1, lambda_layers
from .building import MODELS
from .files import OldModel, Spec, open_model, specs_in
from .keras_2 import unpacking
from .layers import Context, on_any_device
from .supplied import Supplied, module_file
from .training_check import TrainingCheck
from .writing import Written, build, descriptions, target_keras, write

_PREDICT_ONLY = "If you only want to predict, give --predict-only."


def convert(request: Request, draft: Path) -> Outcome:
    notes: list[str] = []
    target_keras(request)
    tf.config.experimental.enable_tensor_float_32_execution(False)
    with temporary_folder(TEMPORARY) as scratch, contextlib.ExitStack() as files:
        old = files.enter_context(open_model(request, scratch))
        if request.original and old.is_from_tensorflow_2:
            raise BadInputError(
                f"TensorFlow 2 saved {request.old}, so 1.15 is no judge. Leave out --original."
            )
        if request.original and not request.trust and lambda_layers.has_bytecode(old.spec):
            raise BadInputError(
                "The real TensorFlow 1.15 would run the bytecode of the Lambda layers in "
                f"{request.old}. If you "
                "trust the file, add --trust; otherwise leave out --original."
            )
        supplied = Supplied(request.custom_objects)
        old = files.enter_context(with_weights(request, old, supplied, scratch))
        written = write(request, old, supplied, draft, notes)
        notes += _limits_of_check(request, old, supplied)
        try:
            verdict, summary = _check(request, old, written, supplied, draft, notes)
        except CannotCheckError as error:
            advice = " Name your layers' old code with --old-custom-objects." * _has_only_port(
                request, supplied
            )
            verdict, summary = Verdict.UNCHECKED, f"{error}{advice}"
            known = [gap for gap in written.training_gaps if gap.verdict == Verdict.DIFFERENT]
            if known and not request.predict_only:
                verdict, summary = Verdict.DIFFERENT, f"{known[0].reason} {_PREDICT_ONLY}"
    return Outcome(verdict, summary, notes)


@contextlib.contextmanager
def with_weights(request: Request, old: OldModel, supplied: Supplied, scratch: Path) -> Iterator[OldModel]:
    with contextlib.ExitStack() as files:
        if old.is_packed:
            harmless, spec = descriptions(request, old, supplied, [])
            context = Context(old, *target_keras(request), supplied, [])
            # Keras 2 gets no description with a function that is not known to be harmless.
            if supplied.has_problems:
                build(request, spec, context)
            _give_first_layer_shape(harmless, spec["config"].get("build_input_shape"))
            module = request.old_custom_objects or request.custom_objects
            task = _keras_2_task(request, old, harmless, module and str(module_file(module)))
            has_state = not (request.no_compile or request.predict_only)
            try:
                old = files.enter_context(unpacking.with_weights(old, task, has_state, scratch))
            except CannotCheckError as error:
                build(request, spec, context)  # which names all that is missing
                advice = " Name your layers' old code with --old-custom-objects." * _has_only_port(
                    request, supplied
                )
                raise BadInputError(
                    f"Keras 2 must read the weights of {request.old}, and {error}{advice}"
                ) from error
        yield old


def _check(
    request: Request, old: OldModel, written: Written, supplied: Supplied, draft: Path, notes: list[str]
) -> tuple[Verdict, str]:
    keras, kept = target_keras(request)
    load = functools.partial(_reloaded, keras, draft, supplied, written)
    arrays, new = _new_results(request, load(), written)
    gc.collect()
    is_trained = not request.predict_only and written.trainable_count > 0
    training = None
    if is_trained and not written.training_gaps:
        training = TrainingCheck.plan(request, old, written, kept, load, arrays, new.outputs)
    version = _keras_version(old)
    task = {**_task(request, old, written, supplied, arrays), "training": training and training.task()}
    targets = training.old_targets() if training else []
    side = keras_2_side if old.is_from_tensorflow_2 else old_side
    results = reference.run_old_side(_launcher(request, old, version), task, [*arrays, *targets], side)
    verdict, summary = judge(results, new, f"the predictions of {_what_ran(request, old, version, results)}")
    summary = f"on {len(arrays[0])} samples, {summary}"
    if verdict != Verdict.SAME:
        return verdict, summary
    found = [*gaps.of_predictions(old), *_gaps_of_port(request, supplied)]
    if request.predict_only:
        summary += " Training was left out."
    else:
        measured = [Gap(*training.judge(results, notes))] if training else written.training_gaps
        found += [
            gap if gap.verdict == Verdict.SAME else Gap(gap.verdict, f"{gap.reason} {_PREDICT_ONLY}")
            for gap in measured
        ]
    for verdict in (Verdict.DIFFERENT, Verdict.UNCHECKED):
        if reason := next((gap.reason for gap in found if gap.verdict == verdict), None):
            return verdict, f"{reason} {_sentence(summary)}"
    return Verdict.SAME, " ".join([summary, *(_sentence(gap.reason) for gap in found)])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _what_ran(request: Request, old: OldModel, version: str, results: Results) -> str:
    if not old.is_tf_keras and results.keras != version:
        raise CannotCheckError(
            f"Keras {version} is not there, and {results.keras!r} ran in its place. "
            f"`compat-callbacks fetch --keras {version}` gets it."
        )
    if request.original:
        return f"{'tf.keras' if old.is_tf_keras else f'Keras {version}'} on TensorFlow {TENSORFLOW_VERSION}"
    if old.is_from_tensorflow_2:
        return f"Keras 2 (tf-keras, as in TensorFlow {old.tensorflow})"
    return "`run`'s stand-in for tf.keras 1.15" if old.is_tf_keras else f"Keras {version} under `run`"


def _gaps_of_port(request: Request, supplied: Supplied) -> list[Gap]:
    names = ", ".join(name for name, value in supplied.used.items() if callable(value))
    reason = f"both sides used your port of {names}. Name the old code with --old-custom-objects."
    return [Gap(Verdict.UNCHECKED, reason)] if _has_only_port(request, supplied) else []


def _has_only_port(request: Request, supplied: Supplied) -> bool:
    return any(map(callable, supplied.used.values())) and not request.old_custom_objects


def _reloaded(keras: Any, draft: Path, supplied: Supplied, written: Written) -> Model:
    try:
        model = keras.models.load_model(str(draft), custom_objects=supplied.used)
    except Exception as error:  # Keras's, or that of the user's class
        raise BadInputError(f"The converted model does not load again ({first_line(error)}).") from error
    if len(model.trainable_weights) != written.trainable_count:
        raise BadInputError("This Keras does not keep the model's frozen layers frozen when it loads them.")
    return model


def _new_results(request: Request, model: Model, written: Written) -> tuple[list[np.ndarray], Results]:
    candidates: Iterable[list[np.ndarray]]
    if request.inputs:
        candidates = [inputs.read(request.inputs, written.inputs)]
    elif inputs.can_generate(written.inputs):
        is_open = any(None in (each.shape or ())[1:] for each in written.inputs)
        sizes = inputs.OPEN_SIZES if is_open else inputs.OPEN_SIZES[:1]
        candidates = (inputs.generate(written.inputs, size) for size in sizes)
    else:
        raise CannotCheckError("inputs of this type cannot be generated. Give some with --inputs.")
    for arrays in candidates:
        try:
            return arrays, Results(*old_side.predict_eagerly(model, arrays))
        except Exception as error:  # Keras's, TensorFlow's, or that of the user's class
            cause = first_line(error)
    if request.inputs:
        raise BadInputError(f"The converted model does not run on {request.inputs} ({cause}).")
    raise CannotCheckError(
        f"the new model does not run on generated inputs ({cause}). Give some with --inputs."
    )


def _keras_version(old: OldModel) -> str:
    """The release that saved the file, or the next that can be had."""
    has_cudnn = any(spec["class_name"].startswith("CuDNN") for spec in specs_in(old.spec))
    # Earlier ones cannot load CuDNN's weights into a layer that runs on a CPU.
    if old.is_tf_keras or (has_cudnn and old.version < (2, 2, 4)):
        return KERAS_VERSION
    numbered = {tuple(map(int, version.split("."))): version for version in KERAS_VERSIONS}
    return next((name for numbers, name in numbered.items() if numbers >= old.version), KERAS_VERSIONS[-1])


def _launcher(request: Request, old: OldModel, version: str) -> list[str]:
    if request.original:
        return reference.original_launcher(version)
    if old.is_from_tensorflow_2:
        return reference.keras_2_launcher(old.tensorflow)
    return reference.run_launcher(*(() if old.is_tf_keras else ("--keras", version)))


def _task(
    request: Request, old: OldModel, written: Written, supplied: Supplied, arrays: Sequence[np.ndarray]
) -> dict[str, Any]:
    runs_bytecode = request.original and request.trust
    model = copy.deepcopy(old.spec if runs_bytecode else written.harmless_spec)
    for spec in specs_in(model):
        spec.update(on_any_device(spec))
    _give_first_layer_shape(model, [None, *arrays[0].shape[1:]])
    module = request.old_custom_objects or (
        request.custom_objects if supplied.used or runs_bytecode else None
    )
    if old.is_from_tensorflow_2:
        return _keras_2_task(request, old, model, module and str(module_file(module)))
    return {
        "model": model,
        "weights": str(old.weights_file),
        "is_tf_keras": old.is_tf_keras,
        "is_from_theano": old.is_from_theano,
        "floatx": old.floatx,
        "image_ordering": old.version < (2,) and keras_1.image_ordering(old.spec),
        "module": module and str(module_file(module)),
        "is_ported": not request.old_custom_objects,
        "custom_objects": list(supplied.used),
        "runs_bytecode": runs_bytecode,
    }


def _give_first_layer_shape(model: Spec, shape: list[int | None] | None) -> None:
    config = model["config"]
    if model["class_name"] == "Sequential" and isinstance(config, dict):
        first = config["layers"][0]
        if first["class_name"] not in MODELS:
            first["config"].setdefault("batch_input_shape", config.pop("build_input_shape", shape))


def _keras_2_task(request: Request, old: OldModel, model: Spec, module: str | None) -> dict[str, Any]:
    names = {each for each in tf.nest.flatten([model, old.training]) if isinstance(each, str)}
    return {
        "model": model,
        "weights": str(old.weights_file),
        "vocabularies": old.vocabularies,
        "module": module,
        "is_ported": not request.old_custom_objects,
        "custom_objects": sorted(names) if module else [],
        "attention_reads_masks": not old.had(ATTENTION_WITHOUT_MASK),
    }


def _limits_of_check(request: Request, old: OldModel, supplied: Supplied) -> list[str]:
    notes = []
    if lambda_layers.has_bytecode(old.spec) and not request.original:
        notes.append(
            "Not checked: that the Lambda layers' functions are the old ones, since both sides used "
            "the same. "
            f"Read them above{'' if old.is_from_tensorflow_2 else ', or give --original --trust'}."
        )
    if supplied.used:
        notes.append(f"To load it, give `load_model` the custom objects {', '.join(supplied.used)}.")
    return notes
