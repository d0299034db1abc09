"""What is known to be lost or unknowable before the check, which would run the same guess on both sides."""

import collections
from collections.abc import Iterator

from ..request import Gap, Verdict
from .files import OldModel, Spec, specs_in

_SLIDING = ("Conv", "Pooling")
_AUGMENTING = tuple(
    f"Random{name}" for name in ("Brightness", "Contrast", "Crop", "Flip", "Rotation", "Translation", "Zoom")
)


def of_predictions(old: OldModel) -> Iterator[Gap]:
    specs = [spec for spec in specs_in(old.spec) if isinstance(spec["config"], dict)]
    if old.is_from_theano and any(word in spec["class_name"] for spec in specs for word in _SLIDING):
        yield Gap(
            Verdict.UNCHECKED,
            "Theano trained this model, and cannot be run. Its kernels were flipped for TensorFlow, "
            "which may also pad otherwise. Compare a few predictions with ones that you kept.",
        )
    is_bilinear = any(spec["config"].get("interpolation") == "bilinear" for spec in specs)
    # An input has had this key since 1.15.
    is_late = old.is_from_tensorflow_2 or any("ragged" in spec["config"] for spec in specs)
    if old.is_tf_keras and is_bilinear and not is_late:
        yield Gap(
            Verdict.UNCHECKED,
            "the file does not say which TensorFlow saved it, and bilinear `UpSampling2D` was taken to be "
            "1.15's. If an earlier one saved it, put `kept.UpSampling2D` in that layer's place.",
        )


def _has_trained_weights(spec: Spec) -> bool:
    config = spec["config"]
    return config.get("trainable", True) and any(key.endswith("_initializer") for key in config)


def of_training(old: OldModel, is_compiled: bool, has_masked_output: bool) -> Iterator[Gap]:
    specs = [spec for spec in specs_in(old.spec) if isinstance(spec["config"], dict)]
    trained = {spec["class_name"] for spec in specs if spec["config"].get("trainable", True)}
    if "CuDNNLSTM" in trained:
        yield Gap(
            Verdict.DIFFERENT, "CuDNNLSTM's two biases are one now, which moves half as fast as their sum."
        )
    elif "CuDNNGRU" in trained and is_compiled and old.optimizer_weights:
        yield Gap(Verdict.UNCHECKED, "the old Keras reads the optimizer's state of a CuDNNGRU only on a GPU.")
    if old.is_from_theano and is_compiled and any("Conv" in name for name in trained):
        yield Gap(Verdict.UNCHECKED, "the old Keras cannot read the optimizer's state of Theano's kernels.")
    marks = collections.Counter(
        (spec["shared_object_id"], spec["config"]["name"])
        for spec in specs
        if "shared_object_id" in spec and _has_trained_weights(spec)
    )
    for (_, name), count in marks.items():
        if count > 1:
            yield Gap(
                Verdict.DIFFERENT, f"inner models share the layer {name!r}, and now each trains a copy."
            )
    if changing := sorted({spec["class_name"] for spec in specs} & set(_AUGMENTING)):
        yield Gap(
            Verdict.UNCHECKED,
            f"Keras 3 draws otherwise in {', '.join(changing)}, so no training step can be compared.",
        )
    has_frozen_statistics = any(
        spec["class_name"] == "BatchNormalization" and not spec["config"].get("trainable", True)
        for spec in specs
    )
    is_in_between = old.is_from_tensorflow_2 and old.had_behaviour_of_tensorflow_1
    if is_in_between and (has_frozen_statistics or (has_masked_output and is_compiled)):
        yield Gap(
            Verdict.UNCHECKED,
            "TensorFlow 2 saved this file in graph mode, where frozen batch normalization and masked losses "
            "may have been 1.15's. NEW has today's.",
        )
    has_activity = any(
        spec["config"].get("activity_regularizer") or spec["class_name"] == "ActivityRegularization"
        for spec in specs
    )
    if old.is_early_tf_keras and (has_activity or (has_masked_output and is_compiled)):
        yield Gap(
            Verdict.UNCHECKED,
            "a tf.keras before 1.14 saved this file, and the check knows only how 1.15 averaged masked "
            "losses and activity penalties.",
        )
