"""Where `tf.keras` and `tensorflow.python.keras` find their names."""

import functools
import importlib
import importlib.util
import pkgutil
from collections.abc import Callable
from typing import Any

from ...old_apis import behaviours, defaults, idioms
from ...old_apis.keras_names import PRIVATE_ROOTS, name_idiom
from ...old_apis.module_paths import MOVED_MODULES
from ...old_apis.versions import TF_KERAS_VERSION
from .. import settings
from ..hooks.facade import OURS, Recipe, link
from ..release import had

API = "tf_keras.api._v1.keras"
API_2 = "tf_keras.api._v2.keras"
_SOURCE = "tf_keras.src"
_SCHEDULES = f"{_SOURCE}.optimizers.schedules.learning_rate_schedule"
_OURS = f"{OURS}tf_keras_1_15."
# What is restored by code of ours, or lives elsewhere now. Standalone Keras shares most of it.
LINKS = {
    "backend": {"batch_dot": f"{_OURS}backend:batch_dot"},
    "callbacks": {name: f"{_OURS}callbacks:{name}" for name in ("EarlyStopping", "TensorBoard")},
    "experimental": {
        name: f"{_SCHEDULES}:{name}" for name in ("LinearCosineDecay", "NoisyLinearCosineDecay")
    },
    "mixed_precision.experimental": {
        "LossScaleOptimizer": f"{_SOURCE}.mixed_precision.loss_scale_optimizer:LossScaleOptimizer",
        "Policy": f"{_SOURCE}.mixed_precision.policy:Policy",
        "global_policy": f"{_SOURCE}.mixed_precision.policy:global_policy",
        "set_policy": f"{_SOURCE}.mixed_precision.policy:set_global_policy",
    },
    "preprocessing.image": {"apply_affine_transform": f"{_OURS}images:apply_affine_transform"},
    "models": {"model_from_yaml": f"{_OURS}saving:model_from_yaml"},
    "utils": {
        "HDF5Matrix": f"{_OURS}hdf5_matrix:HDF5Matrix",
        "convert_all_kernels_in_model": f"{_OURS}kernels:convert_all_kernels_in_model",
        "multi_gpu_model": f"{_OURS}multi_gpu:multi_gpu_model",
    },
    "wrappers": {},
    "wrappers.scikit_learn": {
        name: f"compat_callbacks.kept.scikit_learn:{name}"
        for name in ("BaseWrapper", "KerasClassifier", "KerasRegressor")
    },
}
_OURS_WITH = {
    "batch_dot": behaviours.BATCH_AXES_IN_DOT,
    "EarlyStopping": behaviours.OLD_EARLY_STOPPING,
    "apply_affine_transform": behaviours.KERAS_PREPROCESSING,
}
_RENAMED_SOURCES = {
    "optimizers": "optimizers.optimizer_v1",
    "optimizer_v2": "optimizers.legacy",
    "engine.network": "engine.functional",
    "layers.convolutional": "layers.convolutional.base_conv",
    "layers.merge": "layers.merging.base_merge",
    "optimizer_v2.learning_rate_schedule": "optimizers.schedules.learning_rate_schedule",
    **{
        f"saving.{name}": f"saving.legacy.{name}"
        for name in ("hdf5_format", "model_config", "save", "saved_model", "saving_utils")
    },
}
# An old source module -> those that have taken over more of its names, such as its base classes.
_SPLIT_SOURCES = {
    "engine.training_utils": "engine.training_utils_v1",
    "layers.convolutional": "layers.convolutional.base_separable_conv",
    "layers.dense_attention": "layers.attention.attention layers.attention.additive_attention "
    "layers.attention.base_dense_attention",
    "layers.normalization": "layers.normalization.batch_normalization",
    "layers.normalization_v2": "layers.normalization.batch_normalization",
    "layers.pooling": " ".join(
        f"layers.pooling.base_{kind}pooling{rank}d" for kind in ("", "global_") for rank in (1, 2, 3)
    ),
    "layers.recurrent": "layers.rnn.dropout_rnn_cell_mixin",
    "layers.recurrent_v2": "layers.rnn.lstm layers.rnn.gru",
    "utils.generic_utils": "saving.legacy.serialization",
    "utils.tf_utils": "utils.control_flow_util",
}


@functools.cache
def _old_function(path: str) -> Any:
    from .signatures import with_old_signature

    thing = pkgutil.resolve_name(f"{API}.{path}")
    if isinstance(thing, type):
        return thing  # Its constructor is patched in place.
    return with_old_signature(thing, path)


def links(part: str) -> dict[str, Callable[[], Any]]:
    """The names in `keras.<part>` that differ from tf-keras's own."""
    found = {name: link(target) for name, target in LINKS.get(part, {}).items()}
    if not had(behaviours.TENSORFLOW_1):
        return _links_in_version_2(part, found)
    for path in defaults.CHANGED_SIGNATURES:
        module, _, name = path.rpartition(".")
        if module == part and name[0].islower():
            found[name] = functools.partial(_old_function, path)
    if part == "backend":
        found.update(importlib.import_module(f"{_OURS}backend").eager_guards())
    return found


def _links_in_version_2(part: str, old: dict[str, Callable[[], Any]]) -> dict[str, Callable[[], Any]]:
    found = {name: get for name, get in old.items() if name not in _OURS_WITH or had(_OURS_WITH[name])}
    if part == "callbacks":
        found["TensorBoard"] = link(f"{_OURS}callbacks:TensorBoardV2")
    if part == "optimizers" and had(behaviours.LEGACY_OPTIMIZERS):
        names = (*defaults.STANDALONE_OPTIMIZERS, "Ftrl", "Optimizer")
        found.update({name: link(f"{API_2}.optimizers.legacy:{name}") for name in names})
    return found


def _api() -> str:
    return API if had(behaviours.TENSORFLOW_1) else API_2


def _version() -> str:
    return TF_KERAS_VERSION if had(behaviours.OLD_TRAINING_LOOP) else settings.current.tensorflow


def existing(package: str, part: str) -> list[str]:
    """The module `package.part`, if there is one."""
    name = package
    for child in filter(None, part.split(".")):
        is_package = hasattr(importlib.import_module(name), "__path__")
        name = f"{name}.{child}"
        if not is_package or importlib.util.find_spec(name) is None:
            return []
    return [name]


def _public(part: str) -> Recipe | None:
    sources = existing(_api(), part)
    if not sources and part not in LINKS:
        return None
    version = {} if part else {"__version__": _version}
    return Recipe(sources, {**links(part), **version}, name_idioms=functools.partial(name_idiom, part))


def _private(part: str) -> Recipe | None:
    """The old source tree had standalone Keras's layout, and held the same classes as `tf.keras`."""
    public_part = MOVED_MODULES.get(f"keras.{part}", f"keras.{part}").removeprefix("keras.")
    source_part = next(
        (
            new + part.removeprefix(old)
            for old, new in sorted(_RENAMED_SOURCES.items(), reverse=True)  # a module before its package
            if f"{part}.".startswith(f"{old}.")
        ),
        part,
    )
    public, source = _public(public_part), existing(_SOURCE, source_part)
    source += [f"{_SOURCE}.{heir}" for heir in _SPLIT_SOURCES.get(part, "").split()]
    if public is None and not source:
        return None
    public = public or Recipe()
    # `tensorflow.python.keras.optimizers` held the classes with standalone Keras's defaults.
    is_standalones = part == "optimizers" and had(behaviours.TENSORFLOW_1)
    sources = [*source, *public.sources] if is_standalones else [*public.sources, *source]
    extra = {"Network": link(f"{API}:Model")} if part.startswith("engine") else {}
    return Recipe(
        sources,
        {**public.links, **extra},
        idiom=idioms.PRIVATE_KERAS,
        name_idioms=functools.partial(name_idiom, part),
    )


def recipe(path: str) -> Recipe | None:
    for root in ("tensorflow.keras", *PRIVATE_ROOTS):
        if f"{path}.".startswith(f"{root}."):
            part = path.removeprefix(root).lstrip(".")
            # Functions such as `layers.concatenate` and `activations.get` share names with source modules.
            parent, _, name = part.rpartition(".")
            is_function = any(
                callable(getattr(importlib.import_module(found), name, None))
                for found in existing(_api(), parent)
            )
            return None if is_function else _public(part) if root == "tensorflow.keras" else _private(part)
    return None
