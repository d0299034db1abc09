"""The weights of frozen graphs and SavedModels."""

import dataclasses
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from . import checkpoints
from .contents import Array, Model, require_small
from .wire import dtype_of, fields

SAVED_MODEL = "saved_model.pb"
# A node's length, then its name, and then its op.
_FIRST_NODE = re.compile(rb"\n[\x80-\xff]*[\x00-\x7f]\n[\x01-\x7f][\w./-]+\x12")
_VARIABLE = re.compile(rb'(\x12.|op: ")(VariableV2|Variable|VarHandleOp)["*]', re.DOTALL)
_META_GRAPHS, _GRAPH = 2, 2


def is_graph(head: bytes) -> bool:
    return bool(_FIRST_NODE.match(head))


def is_unfrozen_graph(head: bytes) -> bool:
    """Such a graph holds no weights."""
    return (is_graph(head) or head.startswith(b"node {")) and bool(_VARIABLE.search(head))


def read_graph(path: Path, is_text: bool = False) -> Model:
    from google.protobuf import text_format
    from tensorboard.compat.proto.graph_pb2 import GraphDef

    require_small(path)
    data = path.read_bytes()
    graph = text_format.Parse(data, GraphDef()) if is_text else GraphDef.FromString(data)
    return Model("frozen graph", _constants([graph]))


def read_saved_model(path: Path) -> Model:
    if (index := path.parent / "variables" / "variables.index").exists():
        return dataclasses.replace(checkpoints.read(index), format="SavedModel")
    from tensorboard.compat.proto.graph_pb2 import GraphDef

    require_small(path)
    graphs = (graph for meta in fields(path.read_bytes())[_META_GRAPHS] for graph in fields(meta)[_GRAPH])
    return Model("SavedModel", _constants(map(GraphDef.FromString, graphs)))


def _constants(graphs: Iterable[Any]) -> dict[str, Array]:
    """Scalars and integers are the settings of ops."""
    found = {}
    for node in (node for graph in graphs for node in graph.node if node.op == "Const"):
        tensor = node.attr["value"].tensor
        dtype, shape = dtype_of(tensor.dtype), [axis.size for axis in tensor.tensor_shape.dim]
        if dtype is None or "float" not in dtype.name or not shape:
            continue
        values = np.frombuffer(tensor.tensor_content or np.array(tensor.half_val, np.uint16).tobytes(), dtype)
        if not values.size:
            values = np.array([*tensor.float_val, *tensor.double_val] or [0], dtype)
        # The last value stands for all that follow it.
        whole = np.pad(values, (0, max(0, int(np.prod(shape)) - values.size)), "edge")
        found[node.name] = Array.of(whole[: int(np.prod(shape))].reshape(shape))
    return found
