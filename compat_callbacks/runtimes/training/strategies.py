"""Which models can be trained under which distribution strategies."""

import contextlib
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ...internals.private import private
from ...internals.shapes import Strategy
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..graph.runtime import GraphRuntime
from ..interception import replaced


def is_default(strategy: Strategy) -> bool:
    """Also inside the scope of another strategy."""
    return type(strategy).__name__.startswith("_DefaultDistributionStrategy")


def is_supported(strategy: Strategy) -> bool:
    mirrored = tf.distribute.MirroredStrategy, tf.compat.v1.distribute.MirroredStrategy
    return is_default(strategy) or isinstance(
        strategy, (*mirrored, tf.distribute.MultiWorkerMirroredStrategy)
    )


def why_unsupported(runtime: Runtime, strategy: Strategy) -> str | None:
    """Why this model cannot be trained on datasets that `strategy` distributes, if it cannot."""
    if isinstance(runtime, GraphRuntime):
        if not is_default(strategy):
            return "graph mode's fit takes no per-replica datasets; use the default strategy, or eager mode"
    elif isinstance(runtime, Keras3Runtime) and runtime.worker_count > 1:
        return "Keras 3's fit does not work on several TensorFlow workers; build the model with tf_keras"
    if runtime.strategy is not strategy and not (is_default(strategy) and is_default(runtime.strategy)):
        return "it was created outside the strategy's scope; create and compile it inside model_fn"
    return None


@contextlib.contextmanager
def built_once(runtime: Runtime, data: Any) -> Iterator[None]:
    """Under a strategy, Keras 3.16 builds the model again before each pass, from the replicas' mean batch.

    That fails where their batches differ in shape, and where an earlier validation has read to the end.
    """
    build = getattr(runtime.model, "_maybe_symbolic_build", None)
    if build is None or is_default(runtime.strategy):
        yield
        return
    build(data_batch=runtime.strategy.experimental_local_results(next(iter(data)))[0])
    with replaced(runtime.model, "_maybe_symbolic_build", lambda *_, **__: None):
        yield


def trains_on_empty_batches(runtime: Runtime) -> bool:
    """A replica with no batch left gets an empty one, which turns Keras 3's BatchNorm into NaN."""
    return not isinstance(runtime, Keras3Runtime)


def is_compiled(runtime: Runtime) -> bool:
    if isinstance(runtime, GraphRuntime):
        return getattr(runtime.model, "optimizer", None) is not None
    return bool(private(runtime.model, "compiled" if isinstance(runtime, Keras3Runtime) else "_is_compiled"))
