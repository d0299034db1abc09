"""What Estimator asks of `distribute.estimator_training`, for strategies that stay on one machine.

A cluster without a strategy, as with parameter servers in `TF_CONFIG`, never comes here.
"""

from typing import Any

from ....old_apis import idioms
from ...errors import NotRestoredError, explain


def init_run_config(config: Any, tf_config: dict[str, Any]) -> None:
    both = config._experimental_distribute
    for role in ("train_distribute", "eval_distribute"):
        if both and getattr(both, role):
            if getattr(config, role):
                raise ValueError(f"`{role}` is given twice: by itself, and in `experimental_distribute`.")
            setattr(config, f"_{role}", getattr(both, role))
    cluster = tf_config.get("cluster", {})
    if config.train_distribute and ((both and both.remote_cluster) or (cluster and "master" not in cluster)):
        raise NotRestoredError(
            explain(
                "An Estimator's `train_distribute` over several workers is not restored",
                "Train on one machine, or install TensorFlow 2.15, the last that coordinates them.",
                idioms.TF_ESTIMATOR,
            )
        )
    config._distribute_coordinator_mode = None
    config._init_distributed_setting_from_environment_var(tf_config)
    config._maybe_overwrite_session_config_for_distributed_training()


def should_run_distribute_coordinator(config: Any) -> bool:
    return False
