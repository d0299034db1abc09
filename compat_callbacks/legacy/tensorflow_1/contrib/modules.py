"""Where `tf.contrib` and `tensorflow.examples` find their names.

A name comes from its successor in TensorFlow, or else from 1.15's files. What we wrote ourselves saves their
download, and tf-slim stands in when they cannot be had.
"""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from types import ModuleType

from ....old_apis import idioms
from ....old_apis.contrib import CONTRIB_NAMES, ORIGINAL_PARTS, PROJECTOR, SLIM_MODULES, V1, names_in
from ....old_apis.packages import CONTRIB
from ....old_apis.recorded import below
from ....old_apis.source_names import NO_TPU
from ... import notice
from ...errors import explain
from ...process.facade import OURS, Lazy, Recipe, link
from .. import fetched
from ..estimator import modules as estimator_modules
from ..estimator import release
from . import original
from .original import ROOT

_OWN = f"{OURS}tensorflow_1.contrib.own"
_MNIST = "compat_callbacks.kept.mnist"
_TUTORIAL = "tensorflow.examples.tutorials.mnist.input_data"
# These go before the original: they follow `--log-dir`, and download no data set.
_PREFERRED = {
    "summary": f"{_OWN}.summary",
    PROJECTOR: PROJECTOR,
    "learn.python.learn.datasets.mnist": _MNIST,
    "learn.python.learn.datasets.base": _MNIST,
    "learn.datasets.mnist": _MNIST,
}
# Plain functions that give the original's values, so a script that needs no others fetches nothing.
_SHORTCUTS = {part: f"{_OWN}.{part}" for part in ("layers", "legacy_seq2seq", "rnn", "seq2seq")}
_LAST_RESORTS = {"training": "compat_callbacks.kept.hparams"}
# tf.contrib.slim's own source folders, which scripts imported from.
_SLIM_SOURCE_FOLDERS = {
    "slim.python.slim": "slim",
    "layers.python.layers": "layers",
    "framework.python.ops": "slim.ops",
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


def _has_slim() -> bool:
    return importlib.util.find_spec("tf_slim") is not None


def _explain_missing(path: str) -> str:
    name, part = path.replace("tensorflow", "tf", 1), path.split(".")[2]
    if part in ("estimator", "tpu") and not release.is_available():
        return release.explain_absence()
    if part in ORIGINAL_PARTS and not original.is_available():
        problem = f"`{name}` needs the files of {CONTRIB}, which could not be fetched"
        way_forward = fetched.WAY_FORWARD
        if part in SLIM_MODULES and not _has_slim():
            way_forward += " If tf-slim has it, `pip install tf-slim` brings it back too."
    elif part == "estimator" and not original.estimator_is_available():
        problem, way_forward = f"`{name}` needs files that could not be fetched", fetched.WAY_FORWARD
    elif part in ORIGINAL_PARTS:
        problem = f"`{name}` was not part of TensorFlow 1.15, or has lost what it was built on"
        way_forward = "Replace it with its successor."
    else:
        problem = f"`{name}` was removed with `tf.contrib` and is not restored"
        way_forward = NO_TPU if part == "tpu" else "Replace it with its successor, if it has one."
    return explain(problem, way_forward, idioms.TF_CONTRIB)


@functools.cache
def _say_that_slim_stands_in() -> None:
    print("compat-callbacks: tf-slim stands in for `tf.contrib`'s slim and layers.", file=sys.stderr)


def _slim_source(part: str) -> str | None:
    for folder, home in _SLIM_SOURCE_FOLDERS.items():
        if below(part, folder) is not None:
            part = home + part.removeprefix(folder)
    top, dot, rest = part.partition(".")
    if top not in SLIM_MODULES or not _has_slim():
        return None
    _say_that_slim_stands_in()
    name = SLIM_MODULES[top]
    for child in rest.split(".") if dot else ():
        is_package = hasattr(importlib.import_module(name), "__path__")
        name = f"{name}.{child}"
        if not is_package or importlib.util.find_spec(name) is None:
            return None
    return name


def _original_name(part: str) -> str:
    if below(part, "learn.datasets") is not None:
        part = f"learn.python.{part}"
    return f"{ROOT}.{ORIGINAL_PARTS.get(part, part)}"


def _sources(part: str) -> Iterator[str]:
    if part in _PREFERRED:
        yield _PREFERRED[part]
    if part in _VIEWS:
        yield from estimator_modules.sources(*_VIEWS[part]) if part == "tpu" else _VIEWS[part]
    if part == "estimator" and original.estimator_is_available():
        yield original.load(f"{original.ESTIMATOR_ROOT}.estimator").__name__
    if part.partition(".")[0] not in ORIGINAL_PARTS:
        return
    if part in _SHORTCUTS and not (original.is_fetched() and original.is_available()):
        yield _SHORTCUTS[part]
    if not original.is_available():
        yield from filter(None, (_LAST_RESORTS.get(part), _slim_source(part)))
    elif original.exists(name := _original_name(part)):
        yield original.load(name).__name__


def submodule(path: str) -> ModuleType | None:
    """A module of contrib's source tree, such as `seq2seq.python.ops.helper`."""
    part = path.removeprefix(f"{ROOT}.")
    if "." not in part or part.partition(".")[0] not in (*ORIGINAL_PARTS, *_SOURCE_ONLY, "estimator", "tpu"):
        return None
    notice.record(idioms.TF_CONTRIB)
    if original.is_available():
        return original.load(path) if original.exists(path) else None
    name = _slim_source(part)
    return importlib.import_module(name) if name else None


def _without_lazy_loader(target: str) -> str:
    """TensorFlow's own `rnn_cell` loads whichever Keras it met first, which after `enable` can be Keras 3."""
    return target.replace(f"{V1}:nn.rnn_cell.", "tf_keras.api._v1.keras.__internal__.legacy.rnn_cell:")


def _exists(part: str) -> bool:
    """This fetches only if nothing else could answer, so that a failing import fails at once."""
    if not part or part in (*CONTRIB_NAMES, *_LINKS, *_SHORTCUTS, *_LAST_RESORTS, *_VIEWS):
        return True
    if any(below(known, part) is not None for known in _PREFERRED):
        return True
    if part in (*ORIGINAL_PARTS, *_SOURCE_ONLY) and original.is_available():
        return True
    is_slims = part in SLIM_MODULES or any(below(known, part) is not None for known in _SLIM_SOURCE_FOLDERS)
    return is_slims and not original.is_available() and _has_slim()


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
