"""Lets a saved graph with a beam search load. Its `GatherTree` op is gone, so a function takes that name."""

import functools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import importer

from ....internals.patching import Function, around
from .compiled.beam_search import gather_tree

_OP = "GatherTree"


@functools.cache
def _functions() -> list[Any]:
    """Traced once, since a graph refuses a second definition that differs in any name."""
    with tf.Graph().as_default() as scratch:
        traced = tf.function(gather_tree, autograph=False).get_concrete_function(
            *(tf.TensorSpec([None] * rank, tf.int32) for rank in (3, 3, 1, 0))
        )
        traced.add_to_graph(scratch)
    functions = list(scratch.as_graph_def().library.function)
    for function in functions:
        if function.signature.name == traced.function_def.signature.name:
            function.signature.name = _OP
            function.signature.attr.add(name="T", type="type")
    return functions


def _with_function(graph_def: tf.GraphDef) -> tf.GraphDef:
    extended = tf.GraphDef()
    extended.CopyFrom(graph_def)
    extended.library.function.extend(_functions())
    return extended


def restore() -> None:
    @around(importer, "_ProcessGraphDefParam")
    def check(original: Function, *args: Any) -> tf.GraphDef:
        graph_def = original(*args)
        is_defined = any(function.signature.name == _OP for function in graph_def.library.function)
        is_used = any(node.op == _OP for node in graph_def.node)
        return _with_function(graph_def) if is_used and not is_defined else graph_def
