"""What the files of `tf.contrib` need, to live beside today's TensorFlow."""

from types import ModuleType, SimpleNamespace
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import ops
from tensorflow.python.util import all_util

from ....internals.patching import Function, around, wrap
from ....old_apis import behaviours
from ...release import had
from . import generated


class _BuiltFromNodes(type):
    """In 1.15, `Operation(...)` did what `Operation.from_node_def` does."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return tf.Operation.from_node_def(*args, **kwargs)

    def __instancecheck__(cls, thing: object) -> bool:
        return isinstance(thing, tf.Operation)


_OLD_OPS = SimpleNamespace(**{**vars(ops), "Operation": _BuiltFromNodes("Operation", (), {})})
_REPLACED_GLOBALS: dict[str, dict[str, object]] = {
    "copy_graph.python.util.copy_elements": {"ops": _OLD_OPS},
    "graph_editor.transform": {"tf_ops": _OLD_OPS},
    "util.loader": {"load_op_library": generated.load_op_library},
}


def repair(module: ModuleType, part: str) -> None:
    vars(module).update(_REPLACED_GLOBALS.get(part, {}))
    if part == "legacy_seq2seq.python.ops.seq2seq" and had(behaviours.LOSS_FUNCTIONS_BY_POSITION):
        wrap(module, "sequence_loss_by_example", _with_loss_by_position)
    if part == "distribute.python.mirrored_strategy":
        module.MirroredStrategy._collective_key_base = 0  # today's base class reads it


def _with_loss_by_position(loss_by_example: Function, *args: Any, **kwargs: Any) -> Any:
    """The script's own loss named its parameters as it liked. 0.12 gave it the logits first."""
    if own := kwargs.get("softmax_loss_function"):
        step = -1 if had(behaviours.BEFORE_1_0) else 1
        kwargs["softmax_loss_function"] = lambda labels, logits: own(*(labels, logits)[::step])
    return loss_by_example(*args, **kwargs)


def protect_tensorflow() -> None:
    @around(all_util, "remove_undocumented")
    def remove_undocumented(original: Function, module_name: str, *args: Any, **kwargs: Any) -> None:
        """`contrib.framework` would strip `nest` of the names that it has gained."""
        if not module_name.startswith("tensorflow.python."):
            original(module_name, *args, **kwargs)

    @around(tf.RegisterGradient, "__call__")
    def register_gradient(original: Function, decorator: Any, gradient: Function) -> Any:
        """Some ops have moved into TensorFlow, with their gradients."""
        is_contribs = str(getattr(gradient, "__module__", "")).startswith("tensorflow.contrib.")
        if is_contribs and decorator._op_type in ops._gradient_registry.list():
            return gradient
        return original(decorator, gradient)
