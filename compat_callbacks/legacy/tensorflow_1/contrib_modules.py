"""Where `tf.contrib` and `tensorflow.examples` find what is left of them."""

import dataclasses
import importlib.util

from ...old_apis import idioms
from ...old_apis.contrib import CONTRIB_NAMES, SLIM_MODULES, V1
from ..errors import explain
from ..process.facade import OURS, Recipe, link

_CONTRIB = "tensorflow.contrib"
_MNIST = "compat_callbacks.kept.mnist"
_SOURCES = {
    "layers": f"{OURS}tensorflow_1.contrib_layers",
    "legacy_seq2seq": f"{OURS}tensorflow_1.contrib_legacy_seq2seq",
    "seq2seq": f"{OURS}tensorflow_1.contrib_seq2seq",
    "training": "compat_callbacks.kept.hparams",
    "rnn": f"{OURS}tensorflow_1.contrib_rnn",
    "summary": f"{OURS}tensorflow_1.contrib_summary",
    "tensorboard.plugins.projector": "tensorboard.plugins.projector",
    "learn.python.learn.datasets.mnist": _MNIST,
    "learn.python.learn.datasets.base": _MNIST,
    "learn.datasets.mnist": _MNIST,
}
_TUTORIAL = "tensorflow.examples.tutorials.mnist.input_data"
# tf.contrib.slim's own source folders, which scripts imported from.
_SLIM_SOURCE_FOLDERS = {
    "slim.python.slim": "slim",
    "layers.python.layers": "layers",
    "framework.python.ops": "slim.ops",
}


def _has_slim() -> bool:
    return importlib.util.find_spec("tf_slim") is not None


def _explain_missing(path: str) -> str:
    name = path.replace("tensorflow", "tf", 1)
    if path.split(".")[2] in SLIM_MODULES and not _has_slim():
        way_forward = "If tf-slim has it, `pip install tf-slim` brings it back."
    else:
        way_forward = "Replace it with its successor in TensorFlow, Keras, tf-slim or TensorFlow Probability."
    return explain(
        f"`{name}` was removed with `tf.contrib` and is not restored", way_forward, idioms.TF_CONTRIB
    )


def _slim_source(part: str) -> str | None:
    for folder, home in _SLIM_SOURCE_FOLDERS.items():
        if f"{part}.".startswith(f"{folder}."):
            part = home + part.removeprefix(folder)
    top, dot, rest = part.partition(".")
    if top not in SLIM_MODULES or not _has_slim():
        return None
    name = SLIM_MODULES[top]
    for child in rest.split(".") if dot else ():
        is_package = hasattr(importlib.import_module(name), "__path__")
        name = f"{name}.{child}"
        if not is_package or importlib.util.find_spec(name) is None:
            return None
    return name


def _without_lazy_loader(target: str) -> str:
    """TensorFlow's own `rnn_cell` loads whichever Keras it met first, which after `enable` can be Keras 3."""
    return target.replace(f"{V1}:nn.rnn_cell.", "tf_keras.api._v1.keras.__internal__.legacy.rnn_cell:")


def recipe(path: str) -> Recipe | None:
    if f"{_TUTORIAL}.".startswith(f"{path}.") and path != "tensorflow":
        return Recipe([_MNIST] if path == _TUTORIAL else [], idiom=idioms.MNIST_TUTORIAL)
    if not f"{path}.".startswith(f"{_CONTRIB}."):
        return None
    part = path.removeprefix(_CONTRIB).lstrip(".")
    empty = Recipe(idiom=idioms.TF_CONTRIB, explain_missing=_explain_missing)
    sources = [source for source in (_SOURCES.get(part), _slim_source(part)) if source]
    links = {name: link(_without_lazy_loader(target)) for name, target in CONTRIB_NAMES.get(part, {}).items()}
    if part == "tensorboard.plugins.projector":
        links["visualize_embeddings"] = link(f"{OURS}tensorflow_1.projector:visualize_embeddings")
    folders = [*_SOURCES, *(_SLIM_SOURCE_FOLDERS if _has_slim() else ())]
    is_folder = not part or any(known.startswith(f"{part}.") for known in folders)
    return dataclasses.replace(empty, sources=sources, links=links) if sources or links or is_folder else None
