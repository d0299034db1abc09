"""TensorFlow 1's names, whether a script reaches them on `tf` or on `tf.compat.v1`."""

from ...old_apis.recorded import below

COMPAT_V1 = "tensorflow.compat.v1"
GRAPH_SWITCHES = ("disable_v2_behavior", "disable_eager_execution")
LEGACY_KERAS_VARIABLE = "TF_USE_LEGACY_KERAS"


def v1_name(dotted: str) -> str:
    """`Session` for `tensorflow.Session` and `tensorflow.compat.v1.Session`; empty outside TensorFlow."""
    return below(dotted, COMPAT_V1) or below(dotted, "tensorflow") or ""
