"""Runs the turns of a graph's loop one after another if it draws, since an op's draws go by their order."""

from __future__ import annotations

from typing import Any

from ..hooks import Function, on_import, wrap_if_present
from ..watching.places import notes_on
from . import pruning

_DRAWS = "draws in a loop"


def install() -> None:
    on_import(
        "tensorflow.python.ops.while_v2", lambda module: wrap_if_present(module, "_build_while_op", _build)
    )


def keep_in_order(tf: Any, draw: Any) -> None:
    graph = draw.graph
    while getattr(graph, "building_function", False):
        notes_on(graph, _DRAWS).append(None)
        graph = getattr(graph, "outer_graph", None)
    context = draw._control_flow_context
    while context is not None:
        if context.IsWhileContext() and context.parallel_iterations > 1:
            context._parallel_iterations = 1
            for op in draw.graph.get_operations():
                if op.type in ("Enter", "RefEnter") and op.get_attr("frame_name").decode() == context.name:
                    op._set_attr("parallel_iterations", tf.compat.v1.AttrValue(i=1))
        context = context.outer_context


def _build(
    original: Function, loop_vars: Any, cond_graph: Any, body_graph: Any, *args: Any, **options: Any
) -> Any:
    if notes_on(body_graph, _DRAWS):
        options["parallel_iterations"] = 1
    results = original(loop_vars, cond_graph, body_graph, *args, **options)
    pruning.note_loop(cond_graph, body_graph, results)
    return results
