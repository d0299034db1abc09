"""TensorFlow 1's names, whether a script reaches them on `tf` or on `tf.compat.v1`."""

import ast
from collections.abc import Iterator

from .api import TENSORFLOW, Signature, below
from .calls import Call
from .script import Script

COMPAT_V1 = "tensorflow.compat.v1"
GRAPH_SWITCHES = ("disable_v2_behavior", "disable_eager_execution")
LEGACY_KERAS_VARIABLE = "TF_USE_LEGACY_KERAS"


def v1_name(dotted: str) -> str:
    """`Session` for `tensorflow.Session` and `tensorflow.compat.v1.Session`; empty outside TensorFlow."""
    return below(dotted, COMPAT_V1) or below(dotted, "tensorflow") or ""


def v1_calls(script: Script, *names: str) -> Iterator[Call]:
    """Calls of TensorFlow functions, with the signatures of TensorFlow 1."""
    for node in script.nodes(ast.Call):
        reference = script.reference(node.func)
        if reference and (name := v1_name(reference.dotted)) and (name in names or not names):
            yield Call(node, TENSORFLOW.signature("compat.v1." + name) or Signature(), reference)
