"""Where `tf.contrib` and `tensorflow.examples` find their names.

A name comes from its successor in TensorFlow, or else from 1.15's files, whatever the cache holds.
"""

import functools
from collections.abc import Iterator
from types import ModuleType

from ....old_apis import idioms
from ....old_apis.contrib import CONTRIB_NAMES, ORIGINAL_PARTS, PROJECTOR, V1, names_in
from ....old_apis.recorded import below
from ....old_apis.source_names import NO_TPU
from ...errors import explain
from ...hooks import notice
from ...hooks.facade import OURS, Lazy, Recipe, link
from ..estimator import modules as estimator_modules
from ..estimator import release
from . import original
from .original import ROOT

_OWN = f"{OURS}tensorflow_1.contrib.own"
_MNIST = "compat_callbacks.kept.mnist"
_TUTORIAL = "tensorflow.examples.tutorials.mnist.input_data"
# These go before the original: they follow `--log-dir`, download no data set, and need nothing compiled.
_PREFERRED = {
    "summary": f"{_OWN}.summary",
    "memory_stats": f"{_OWN}.memory_stats",
    PROJECTOR: PROJECTOR,
    "learn.python.learn.datasets.mnist": _MNIST,
    "learn.python.learn.datasets.base": _MNIST,
    "learn.datasets.mnist": _MNIST,
}
_ESTIMATOR = f"{release.NAME}.python.estimator"
# Parts that only showed names of TensorFlow and Estimator.
_VIEWS = {
    "autograph": (f"{V1}:autograph", f"{V1}:autograph.experimental", "tensorflow.python.autograph.impl.api"),
    "cluster_resolver": (
        f"{V1}:distribute.cluster_resolver",
        "tensorflow.python.distribute.cluster_resolver.cluster_resolver",
    ),
    "tpu": (
        f"{estimator_modules.API}.tpu",
        f"{V1}:tpu",
        f"{_ESTIMATOR}.tpu.tpu_estimator",
        "tensorflow.python.tpu.training_loop",
    ),
}
# Other parts import from their source folders.
_SOURCE_ONLY = ("meta_graph_transform", "saved_model")
_LINKS = {
    # It had `is_sequence`, which `tf.nest` lacks.
    "framework": {"nest": "tensorflow.python.util.nest"},
    PROJECTOR: {"visualize_embeddings": f"{_OWN}.projector:visualize_embeddings"},
    "estimator": names_in(
        f"{estimator_modules.API}.experimental",
        "InMemoryEvaluatorHook call_logit_fn dnn_logit_fn_builder linear_logit_fn_builder "
        "make_early_stopping_hook make_stop_at_checkpoint_step_hook stop_if_higher_hook stop_if_lower_hook "
        "stop_if_no_decrease_hook stop_if_no_increase_hook",
    )
    | names_in(f"{_ESTIMATOR}.early_stopping", "read_eval_metrics"),
}


def holds(path: str) -> bool:
    """Whether this is below `tf.contrib`, and not its copy of `tf.keras`."""
    return bool(below(path, ROOT)) and below(path, f"{ROOT}.keras") is None


def _explain_missing(path: str) -> str:
    name, part = path.replace("tensorflow", "tf", 1), path.split(".")[2]
    if part in ORIGINAL_PARTS:
        problem = f"`{name}` was not part of TensorFlow 1.15, or has lost what it was built on"
        way_forward = "Replace it with its successor."
    else:
        problem = f"`{name}` was removed with `tf.contrib` and is not restored"
        way_forward = NO_TPU if part == "tpu" else "Replace it with its successor, if it has one."
    return explain(problem, way_forward, idioms.TF_CONTRIB)


def _original_name(part: str) -> str:
    if below(part, "learn.datasets") is not None:
        part = f"learn.python.{part}"
    return f"{ROOT}.{ORIGINAL_PARTS.get(part, part)}"


def _sources(part: str) -> Iterator[str]:
    if part in _PREFERRED:
        yield _PREFERRED[part]
    yield from _VIEWS.get(part, ())
    if part == "estimator":
        yield original.load_estimator().__name__
    if part.partition(".")[0] in ORIGINAL_PARTS:
        original.prepare()
        if original.exists(name := _original_name(part)):
            yield original.load(name).__name__


def submodule(path: str) -> ModuleType | None:
    """A module of contrib's source tree, such as `seq2seq.python.ops.helper`."""
    part = path.removeprefix(f"{ROOT}.")
    if "." not in part or part.partition(".")[0] not in (*ORIGINAL_PARTS, *_SOURCE_ONLY, "estimator", "tpu"):
        return None
    notice.record(idioms.TF_CONTRIB)
    original.prepare()
    return original.load(path) if original.exists(path) else None


def _without_lazy_loader(target: str) -> str:
    """TensorFlow's own `rnn_cell` loads whichever Keras it met first, which after `enable` can be Keras 3."""
    return target.replace(f"{V1}:nn.rnn_cell.", "tf_keras.api._v1.keras.__internal__.legacy.rnn_cell:")


def _exists(part: str) -> bool:
    """If only the old files could answer, this fetches them, so that a script stops at its import."""
    if not part or part in (*CONTRIB_NAMES, *_LINKS, *_VIEWS):
        return True
    if any(below(known, part) is not None for known in _PREFERRED):
        return True
    if part not in (*ORIGINAL_PARTS, *_SOURCE_ONLY):
        return False
    original.prepare()
    return True


def recipe(path: str) -> Recipe | None:
    if below(_TUTORIAL, path) is not None and path != "tensorflow":
        return Recipe([_MNIST] if path == _TUTORIAL else [], idiom=idioms.MNIST_TUTORIAL)
    part = below(path, ROOT)
    if part is None or not _exists(part):
        return None
    targets = {**CONTRIB_NAMES.get(part, {}), **_LINKS.get(part, {})}
    return Recipe(
        Lazy(functools.partial(_sources, part)),
        {name: link(_without_lazy_loader(target)) for name, target in targets.items()},
        idiom=idioms.TF_CONTRIB,
        explain_missing=_explain_missing,
    )
