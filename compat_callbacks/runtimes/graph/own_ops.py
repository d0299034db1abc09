"""The ops that we add to a script's graph, and their removal from all that the script exports.

A graph never gives an op back, so they are left out when it is serialized. Every SavedModel, .meta file and
frozen graph passes through the two functions that are wrapped here.
"""

import contextlib
import functools
import re
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.core.protobuf import control_flow_pb2
from tensorflow.python.framework import meta_graph

from ...internals.patching import Function, around
from ...internals.shapes import Graph

_SCOPE = "compat_callbacks"
_IN_SCOPE = re.compile(rf"(^|/){_SCOPE}(_\d+)?/")
_COLOCATION = "loc:@"
_CONTEXTS = {
    tf.GraphKeys.COND_CONTEXT: control_flow_pb2.CondContextDef,
    tf.GraphKeys.WHILE_CONTEXT: control_flow_pb2.WhileContextDef,
}
_touched: weakref.WeakSet[Graph] = weakref.WeakSet()


@contextlib.contextmanager
def own_ops(graph: Graph) -> Iterator[None]:
    """Mark the ops that are made in this block as ours."""
    _filter_exports()
    _touched.add(graph)
    with graph.as_default(), graph.name_scope(None), graph.name_scope(_SCOPE):
        yield


def is_ours(name: str) -> bool:
    return bool(_IN_SCOPE.search(name))


@functools.cache
def _filter_exports() -> None:
    @around(tf.Graph, "_as_graph_def")
    def serialized(serialize: Function, graph: Graph, *args: Any, **kwargs: Any) -> Any:
        graph_def, version = serialize(graph, *args, **kwargs)
        if graph in _touched:
            _remove_ops(graph_def)
        return graph_def, version

    @around(meta_graph, "create_meta_graph_def")
    def with_collections(create: Function, *args: Any, **kwargs: Any) -> Any:
        made = create(*args, **kwargs)
        if (kwargs.get("graph") or tf.get_default_graph()) in _touched:
            # To clear devices, TensorFlow copies the ops one by one.
            if _remove_ops(made.graph_def):
                made.meta_info_def.stripped_op_list.CopyFrom(
                    meta_graph.stripped_op_list_for_graph(made.graph_def)
                )
            _clean_collections(made)
        return made


def _op_name(reference: str) -> str:
    return reference.removeprefix("^").partition(":")[0]


def _keep_only(repeated: Any, is_kept: Callable[[Any], bool]) -> None:
    for index in reversed(range(len(repeated))):
        if not is_kept(repeated[index]):
            del repeated[index]


def _remove_ops(graph_def: tf.GraphDef) -> bool:
    """One that an op of the script needs stays, so that the graph is always whole."""
    ours = {node.name: node for node in graph_def.node if is_ours(node.name)}
    if not ours:
        return False
    theirs = [node for node in graph_def.node if node.name not in ours]
    for node in theirs:
        _disconnect(node, ours)
    waiting = theirs.copy()
    while waiting:
        waiting += [ours.pop(name) for name in map(_op_name, waiting.pop().input) if name in ours]
    _keep_only(graph_def.node, lambda node: node.name not in ours)
    for node in graph_def.node:
        if "_class" in node.attr:
            places = node.attr["_class"].list.s
            _keep_only(places, lambda place: place.decode().removeprefix(_COLOCATION) not in ours)
    return True


def _disconnect(node: tf.NodeDef, ours: dict[str, tf.NodeDef]) -> None:
    _keep_only(node.input, lambda source: not (source.startswith("^") and _op_name(source) in ours))
    for index, source in enumerate(node.input):
        if source in ours and ours[source].op == "DeepCopy":
            node.input[index] = ours[source].input[0]
    if node.op == "MergeSummary" and any(_op_name(source) in ours for source in node.input):
        # The script's `merge_all` found our summaries in the collection.
        _keep_only(node.input, lambda source: _op_name(source) not in ours)
        node.attr["N"].i = sum(not source.startswith("^") for source in node.input)
        if not node.attr["N"].i:
            del node.attr["N"]
            node.op = "Const"
            node.attr["dtype"].type = tf.string.as_datatype_enum
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(b""))


def _clean_collections(made: tf.MetaGraphDef) -> None:
    left = {node.name for node in made.graph_def.node}

    def is_there(name: str) -> bool:
        return not is_ours(name) or _op_name(name) in left

    for key, collection in list(made.collection_def.items()):
        if collection.node_list.value:
            entries = collection.node_list.value
            _keep_only(entries, is_there)
        elif key in _CONTEXTS:
            entries = collection.bytes_list.value
            contexts = map(_CONTEXTS[key].FromString, entries)
            entries[:] = [each.SerializeToString() for each in contexts if _clean_context(each, is_there)]
        else:
            continue
        if not entries:
            del made.collection_def[key]


def _clean_context(context: Any, is_there: Callable[[str], bool]) -> bool:
    """Our gradients add ops to the script's loops and branches. False if the whole context was ours."""
    _keep_only(context.values_def.values, is_there)
    outside = context.values_def.external_values
    for name in [name for name, inside in outside.items() if not (is_there(name) and is_there(inside))]:
        del outside[name]
        _keep_only(context.values_def.values, name.__ne__)
    for field in ("loop_enter_names", "loop_exit_names"):
        _keep_only(getattr(context, field, []), is_there)
    _keep_only(
        context.nested_contexts,
        lambda nested: _clean_context(getattr(nested, nested.WhichOneof("ctxt")), is_there),
    )
    return is_there(context.pivot_name)
