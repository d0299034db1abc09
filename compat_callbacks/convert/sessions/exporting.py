"""Makes a TensorFlow 2 function of an old graph, with the checkpoint's values as its variables."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.framework.variable_pb2 import VariableDef

from ...errors import BadInputError
from ...internals.shapes import Nested, Tensor
from ..checking.inputs import Input
from .graphs import VARIABLES, OldGraph, node_name, refuse_effects

# A variable is a value now, so what changed one only computes. The check shows whether that matters.
_WITHOUT_REFERENCES = {
    "RefSwitch": "Switch",
    "RefEnter": "Enter",
    "RefIdentity": "Identity",
    "AssignSub": "Sub",
    "AssignAdd": "Add",
}


def graph_of(old: OldGraph, nodes: Iterable[Any]) -> Any:
    graph = tf.compat.v1.GraphDef(node=nodes, versions=old.versions)
    for node in graph.node:
        # They may name nodes that were cut away, or hold a training batch's size.
        for key in ("_class", "_output_shapes"):
            if key in node.attr:
                del node.attr[key]
    return graph


def key_of(tensor: str) -> str:
    """The tensor's name in a signature."""
    return re.sub(r"\W", "_", tensor.removesuffix(":0"))


def describe_inputs(old: OldGraph, names: Sequence[str]) -> list[Input]:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef(node=old.needed_for(names), versions=old.versions), name="")
    tensors = [graph.get_tensor_by_name(name) for name in names]
    return [
        Input(
            key_of(each.name),
            None if each.shape.rank is None else tuple(each.shape.as_list()),
            each.dtype.name,
        )
        for each in tensors
    ]


def _values(old: OldGraph, names: Sequence[str]) -> Iterator[np.ndarray]:
    """The graph's own restoring op knows under which key, and in how many parts, each was saved."""
    if not names:
        return
    saver = old.meta_graph and old.meta_graph.saver_def
    if not saver or not saver.restore_op_name:
        raise BadInputError(f"The graph is not frozen: it has the variable {names[0]}. Give its checkpoint.")
    nodes = old.needed_for([saver.restore_op_name, *names])
    refuse_effects(nodes)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_of(old, nodes), name="")
        reads = [graph.get_tensor_by_name(f"{name}:0") for name in names]
        reads = [
            tf.raw_ops.ReadVariableOp(resource=each, dtype=each.op.get_attr("dtype"))
            if each.dtype == tf.resource
            else each
            for each in reads
        ]
    # Entering the session would make its graph the default for the caller too.
    with contextlib.closing(tf.compat.v1.Session(graph=graph)) as session:
        session.run(saver.restore_op_name, {saver.filename_tensor_name: str(old.prefix)})
        yield from map(session.run, reads)


def export(
    old: OldGraph,
    inputs: Mapping[str, Input],
    fixed: Mapping[str, np.ndarray],
    outputs: Sequence[str],
    path: Path,
) -> None:
    nodes = old.needed_for(outputs, {*inputs, *fixed})
    stored = [node for node in nodes if node.op in VARIABLES]
    trained = _trained(old)
    weights = [
        tf.Variable(value, name=node.name, trainable=node.name in trained)
        for node, value in zip(stored, _values(old, [node.name for node in stored]), strict=True)
    ]
    # What `keras.layers.TFSMLayer` looks for.
    saved = tf.__internal__.tracking.AutoTrackable()
    saved.variables = list(weights)
    saved.trainable_variables = [each for each in weights if each.trainable]
    saved.non_trainable_variables = [each for each in weights if not each.trainable]
    graph = _with_placeholders(old, nodes, {**inputs, **fixed})

    def run(*tensors: Tensor) -> list[Tensor]:
        given = dict(zip((*inputs, *fixed), (*tensors, *map(tf.constant, fixed.values())), strict=True))
        replaced = {f"{_stand_in(name)}:0": tensor for name, tensor in given.items()}
        for node, variable in zip(stored, weights, strict=True):
            replaced[f"{node.name}:0"] = (
                variable.handle if node.op == "VarHandleOp" else variable.read_value()
            )
        return tf.import_graph_def(
            graph, {k: tf.identity(v) for k, v in replaced.items()}, list(outputs), name="old"
        )

    specs = [tf.TensorSpec(each.shape, each.dtype, each.name) for each in inputs.values()]
    # Loops and conditions of TensorFlow 1 do not bear the control dependencies that `tf.function` adds.
    function = tf.compat.v1.wrap_function(run, specs)

    def serve(given: Nested) -> Nested:
        results = function(*tf.nest.flatten(given))
        return results if len(results) > 1 else results[0]

    def named(*tensors: Tensor) -> dict[str, Tensor]:
        return dict(zip(map(key_of, outputs), function(*tensors), strict=True))

    saved.serve = tf.function(serve, input_signature=[specs if len(specs) > 1 else specs[0]], autograph=False)
    saved.__call__ = saved.serve
    signature = tf.function(named, input_signature=specs, autograph=False).get_concrete_function()
    tf.saved_model.save(saved, str(path), signatures=signature)


def _stand_in(tensor: str) -> str:
    return f"given_{key_of(tensor)}"


def _with_placeholders(old: OldGraph, nodes: Iterable[Any], given: Mapping[str, Any]) -> Any:
    graph = graph_of(old, nodes)
    for node in graph.node:
        for place, name in enumerate(node.input):
            if (tensor := name.lstrip("^") if ":" in name else f"{node_name(name)}:0") in given:
                node.input[place] = "^" * name.startswith("^") + _stand_in(tensor)
        if node.op in _WITHOUT_REFERENCES:
            node.op = _WITHOUT_REFERENCES[node.op]
            if "use_locking" in node.attr:
                del node.attr["use_locking"]
    for name, value in given.items():
        placeholder = graph.node.add(name=_stand_in(name), op="Placeholder")
        placeholder.attr["dtype"].type = tf.as_dtype(value.dtype).as_datatype_enum
    return graph


def _trained(old: OldGraph) -> set[str]:
    saved = old.meta_graph.collection_def["trainable_variables"].bytes_list.value if old.meta_graph else ()
    return {node_name(VariableDef.FromString(each).variable_name) for each in saved}
