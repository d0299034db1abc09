"""Reads an old graph, and cuts out the part between the inputs and the outputs."""

import collections
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from google.protobuf.message import DecodeError

from ...compare.report.wording import listed
from ...errors import BadInputError
from ..kinds import checkpoint_prefix
from ..request import first_line

VARIABLES = ("VariableV2", "Variable", "VarHandleOp")
PLACEHOLDERS = ("Placeholder", "PlaceholderWithDefault")
_MOST_CANDIDATES = 20
# They have state, but touch nothing outside the graph's own memory.
_HARMLESS = (
    *("Assert", "Assign", "Print", "Random", "TruncatedNormal", "Multinomial", "TensorArray", "Stack"),
    *("ReadVariableOp", "ResourceGather", "VarIsInitializedOp", "VariableShape", "RestoreV2", *VARIABLES),
)
_TOUCHING_FILES = ("ReadFile", "WriteFile", "MatchingFiles", "ImmutableConst", "PyFuncStateless")
_BOOKKEEPING = (
    "Assign",
    "Apply",
    "ResourceApply",
    "Save",
    "Restore",
    "Merge",
    "NoOp",
    "Const",
    "Assert",
    "VarIs",
)


def node_name(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


@dataclass(frozen=True)
class OldGraph:
    nodes: dict[str, Any]
    versions: Any
    # A checkpoint has these two.
    meta_graph: Any = None
    prefix: Path | None = None

    def tensor_name(self, typed: str, option: str) -> str:
        name, _, index = typed.partition(":")
        if name not in self.nodes or not (index or "0").isdigit():
            raise BadInputError(f"{option} {typed}: the graph has no such tensor.\n{self.candidates()}")
        return f"{name}:{index or 0}"

    def needed_for(self, outputs: Iterable[str], inputs: Collection[str] = ()) -> list[Any]:
        """The nodes that the outputs come from, but for the inputs and what lies behind those."""
        found, waiting = {}, list(outputs)
        while waiting:
            tensor = waiting.pop()
            name = node_name(tensor)
            if name not in found and (tensor if ":" in tensor else f"{name}:0") not in inputs:
                if name not in self.nodes:
                    raise BadInputError(f"The graph is damaged: it has no node {name!r}.")
                found[name] = self.nodes[name]
                waiting += found[name].input
        return [node for name, node in self.nodes.items() if name in found]

    def candidates(self) -> str:
        inputs = [f"{name} {_shape(node)}" for name, node in self.nodes.items() if _is_fed(node)]
        return "\n".join(
            f"Candidates for {option}: {listed(names, most=_MOST_CANDIDATES) if names else 'none'}"
            for option, names in (("--input", inputs), ("--output", self._likely_outputs()))
        )

    def _likely_outputs(self) -> list[str]:
        """Names outside any scope come first, and then what needs few inputs: a loss needs the labels."""
        readers = collections.defaultdict(list)
        for node in self.nodes.values():
            for name in node.input:
                if not node.name.startswith("gradients") and not name.startswith("^"):
                    readers[node_name(name)].append(node)
        sources: dict[str, set[str]] = collections.defaultdict(set)
        for start in filter(_is_fed, self.nodes.values()):
            waiting = [start]
            while waiting:
                node = waiting.pop()
                if start.name not in sources[node.name]:
                    sources[node.name].add(start.name)
                    waiting += readers[node.name]
        last = [
            name
            for name, node in self.nodes.items()
            if sources[name]
            and not node.op.startswith((*_BOOKKEEPING, *PLACEHOLDERS, "Shape", "Switch", "Exit"))
            and not node.op.endswith("Summary")
            and (node.op == "BiasAdd" or "/" not in name or not (readers[name] or node.op == "Identity"))
        ]
        # Those that nothing reads, and then the latest.
        last.reverse()
        return sorted(last, key=lambda name: ("/" in name, len(sources[name]), bool(readers[name])))


def _is_fed(node: Any) -> bool:
    return node.op in (*PLACEHOLDERS, "IteratorGetNext") and not node.name.startswith("save")


def _shape(node: Any) -> str:
    return str(tf.TensorShape(node.attr["shape"].shape)) if "shape" in node.attr else ""


def read_graph(path: Path) -> OldGraph:
    if path.is_dir():
        latest = tf.train.get_checkpoint_state(str(path))
        graphs = sorted(path.glob("*.meta"))
        if not latest and len(graphs) > 1:
            names = listed([graph.stem for graph in graphs], most=_MOST_CANDIDATES)
            raise BadInputError(f"{path} does not say which checkpoint is the latest. Name one of {names}.")
        path = path / Path(latest.model_checkpoint_path).name if latest else graphs[0]
    prefix = checkpoint_prefix(path)
    if prefix and not Path(f"{prefix}.meta").is_file():
        raise BadInputError(
            f"{prefix} has no .meta file, so it holds weights without their graph. "
            "`compat_callbacks.load_checkpoint` puts them into a Keras model."
        )
    path = Path(f"{prefix}.meta") if prefix else path
    message = tf.compat.v1.MetaGraphDef() if prefix else tf.compat.v1.GraphDef()
    try:
        if path.suffix == ".pbtxt":
            text_format.Parse(path.read_text(encoding="utf-8-sig"), message)
        else:
            message.ParseFromString(path.read_bytes())
    except (DecodeError, text_format.ParseError, UnicodeError) as error:
        raise BadInputError(f"{path} is cut off, damaged or no graph ({first_line(error)}).") from error
    graph = message.graph_def if prefix else message
    if not graph.node:
        raise BadInputError(f"{path} holds no graph.")
    for node in graph.node:
        node.ClearField("device")
    return OldGraph({node.name: node for node in graph.node}, graph.versions, prefix and message, prefix)


def refuse_effects(nodes: Iterable[Any]) -> None:
    """A graph is a program, and may come from anyone."""
    registry, refused = tf.Graph(), {}
    for node in nodes:
        try:
            has_state = registry.op_def_for_type(node.op).is_stateful
        except (tf.errors.NotFoundError, RuntimeError):
            refused[node.op] = f"{node.op} ({node.name}), which today's TensorFlow lacks"
            continue
        calls = any(value.HasField("func") or value.list.func for value in node.attr.values())
        if node.op in _TOUCHING_FILES or calls or (has_state and not node.op.startswith(_HARMLESS)):
            refused[node.op] = f"{node.op} ({node.name}), which needs files, Python or a table"
    if refused:
        raise BadInputError(
            f"Cannot convert {'; '.join(refused.values())}. Name a tensor after it with --input, or "
            "one before "
            "it with --output."
        )
