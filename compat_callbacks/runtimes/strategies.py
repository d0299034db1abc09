"""Which models can be trained under which distribution strategies."""

from typing import Any

import tensorflow as tf

from .base import Runtime
from .graph import GraphRuntime
from .keras3 import Keras3Runtime
from .private import private


def is_default(strategy: Any) -> bool:
    """Also inside the scope of another strategy."""
    return type(strategy).__name__.startswith("_DefaultDistributionStrategy")


def is_supported(strategy: Any) -> bool:
    mirrored = tf.distribute.MirroredStrategy, tf.compat.v1.distribute.MirroredStrategy
    return is_default(strategy) or isinstance(
        strategy, (*mirrored, tf.distribute.MultiWorkerMirroredStrategy)
    )


def why_unsupported(runtime: Runtime, strategy: Any) -> str | None:
    """Why this model cannot be trained on datasets that `strategy` distributes, if it cannot."""
    if isinstance(runtime, GraphRuntime):
        if not is_default(strategy):
            return "graph mode's fit takes no per-replica datasets; use the default strategy, or eager mode"
    elif isinstance(runtime, Keras3Runtime) and runtime.worker_count > 1:
        return "Keras 3's fit does not work on several TensorFlow workers; build the model with tf_keras"
    if runtime.strategy is not strategy and not (is_default(strategy) and is_default(runtime.strategy)):
        return "it was created outside the strategy's scope; create and compile it inside model_fn"
    return None


def is_compiled(runtime: Runtime) -> bool:
    if isinstance(runtime, GraphRuntime):
        return getattr(runtime.model, "optimizer", None) is not None
    return bool(private(runtime.model, "compiled" if isinstance(runtime, Keras3Runtime) else "_is_compiled"))
