"""A script's calls of TensorFlow 1's functions."""

import ast
from collections.abc import Iterator

from ...old_apis.recorded import TENSORFLOW, Signature
from ...old_apis.tensorflow_names import v1_name
from .calls import Call
from .script import Script


def v1_calls(script: Script, *names: str) -> Iterator[Call]:
    """Calls of TensorFlow functions, with the signatures of TensorFlow 1."""
    for node in script.nodes(ast.Call):
        reference = script.reference(node.func)
        if reference and (name := v1_name(reference.dotted)) and (name in names or not names):
            yield Call(node, TENSORFLOW.signature("compat.v1." + name) or Signature(), reference)
