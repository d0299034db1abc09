"""Walks a computation backwards from its results, to place each variable without its name."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, Sequence

# An op of a graph, or an eager one that was written down.
Node = Any
Sources = Callable[[Node], Sequence[Node]]
_VARIABLES = ("VariableV2", "Variable", "VarHandleOp")
_PASSING_ON = ("Identity", "ReadVariableOp", "Cast", "Enter", "RefEnter", "Switch", "RefSwitch", "Snapshot")
_READING_DATA = ("IteratorGetNext", "OptionalGetValue", "QueueDequeue")
_MOST_BATCH_ARRAYS = 16


def sources_in_graph(op: Node) -> list[Node]:
    return [tensor.op for tensor in op.inputs]


def variable_behind(node: Node, sources_of: Sources = sources_in_graph) -> Node | None:
    while node.type in _PASSING_ON and sources_of(node):
        node = sources_of(node)[0]
    is_captured = node.type == "Placeholder" and node.outputs[0].dtype.name == "resource"
    return node if node.type in _VARIABLES or is_captured else None


def op_of_variable(source: Any) -> Node | None:
    """For what a gradient is taken of: a variable, or a tensor that may be one's value."""
    op = getattr(getattr(source, "handle", source), "op", None)
    return None if op is None else variable_behind(op)


def upstream(results: Iterable[Node], sources_of: Sources = sources_in_graph) -> list[Node]:
    """Each node after its sources. Variables come last among those, as `w * x` is `x * w`."""

    def ordered(node: Node) -> Iterator[Node]:
        return iter(sorted(sources_of(node), key=lambda source: bool(variable_behind(source, sources_of))))

    seen, found = set(), []
    path: list[tuple[Node, Iterator[Node]]] = [(None, iter(results))]
    while path:
        node = next(path[-1][1], None)
        if node is None:
            found.append(path.pop()[0])
        elif node not in seen:
            seen.add(node)
            path.append((node, ordered(node)))
    return found[:-1]


def variables_in(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.type not in _PASSING_ON and variable_behind(node)]


def assigned_from_variables(ops: Iterable[Node]) -> list[Node]:
    """The variables on both sides of such assignments, each target first. An initializer is none."""
    found = []
    for op in sorted((op for op in ops if op.type.startswith("Assign")), key=lambda op: op._id):
        variable = variable_behind(op.inputs[0].op)
        if variable and op.name != f"{variable.name}/Assign":
            sources = variables_in(upstream([op.inputs[1].op]))
            found += [variable, *sources] if sources else []
    return list(dict.fromkeys(found))


def batch_in(ops: Iterable[Node], is_given: Callable[[Any], bool]) -> list[Any]:
    """The tensors through which data comes into a graph."""
    tensors = [
        tensor
        for op in ops
        for tensor in op.outputs
        if op.type.startswith(_READING_DATA) or is_given(tensor)
        if (tensor.dtype.is_floating or tensor.dtype.is_integer) and tensor.shape.ndims != 0
    ]
    return tensors[:_MOST_BATCH_ARRAYS]


def notes_on(graph: Any, topic: str) -> list[Any]:
    """A list that lives as long as the graph."""
    if not hasattr(graph, f"_ab_{topic}"):
        setattr(graph, f"_ab_{topic}", [])
    return getattr(graph, f"_ab_{topic}")


def outputs_in(graph: Any, ops: Sequence[Node]) -> list[tuple[str, str, Any]]:
    """The outputs of the layers that are among `ops`, in that order."""
    order = {op: index for index, op in enumerate(ops)}
    outputs = [output for output in notes_on(graph, "outputs") if output[2].op in order]
    return sorted(outputs, key=lambda output: order[output[2].op])


def is_small(tensor: Any, role: str) -> bool:
    """Whether this is a dense gradient of a bias or the like."""
    is_dense = tensor is not None and not hasattr(tensor, "indices")
    return is_dense and (role == "bias" or (tensor.shape.ndims is not None and tensor.shape.ndims <= 1))
