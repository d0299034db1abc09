"""Refuses TPUs before anything looks for one, since that asks the cloud's metadata hosts."""

import inspect
from types import ModuleType
from typing import Any

import tensorflow.compat.v1 as tf

from ....internals.patching import Function, around, when_imported, wrap
from ....old_apis import idioms
from ....old_apis.source_names import NO_TPU
from ...errors import NotRestoredError, explain


class NoTpuError(NotRestoredError, ValueError):
    """A `ValueError`, as when a resolver found no TPU: scripts catch that, and go on without one."""


def _refuse_resolver(original: Function, resolver: Any, *args: Any, **kwargs: Any) -> None:
    problem = f"`{type(resolver).__name__}` is not restored"
    raise NoTpuError(explain(problem, f"{NO_TPU} Leave the resolver out.", idioms.TF_ESTIMATOR))


def _refuse_use_tpu(module: ModuleType) -> None:
    @around(module.TPUEstimator, "__init__")
    def initialize(original: Function, *args: Any, **kwargs: Any) -> None:
        if inspect.signature(original).bind(*args, **kwargs).arguments.get("use_tpu", True):
            problem = "`TPUEstimator` with `use_tpu=True`, its default, is not restored"
            raise NoTpuError(explain(problem, f"{NO_TPU} Pass `use_tpu=False`.", idioms.TF_ESTIMATOR))
        original(*args, **kwargs)


def refuse() -> None:
    resolvers = tf.distribute.cluster_resolver
    for resolver in (resolvers.TPUClusterResolver, resolvers.GCEClusterResolver):
        wrap(resolver, "__init__", _refuse_resolver)
    when_imported("tensorflow_estimator.python.estimator.tpu.tpu_estimator", _refuse_use_tpu)
