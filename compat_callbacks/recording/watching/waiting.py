"""Makes a graph's updates wait for their loss, which `ab` fetches in the same run, and for all gradients.

A term that no gradient needs, such as a penalty's value, would otherwise read a weight while it is updated.
So would the gradients of earlier layers, which `tf.gradients` does not order as `minimize` does.
"""

from __future__ import annotations

import sys
from typing import Any, Sequence

from ..hooks import Function, wrap
from . import places
from .places import Node

_UPDATES = ("Assign", "Scatter", "Apply", "SparseApply", "ResourceApply", "ResourceSparseApply")


def install() -> None:
    wrap(sys.modules["tensorflow.python.ops.gradients_util"], "_GradientsHelper", _after_the_loss)


def _after_the_loss(original: Function, ys: Any, xs: Any, *args: Any, **kwargs: Any) -> Any:
    """A session ignores changes to an op that it knows, so this cannot be left until the first step."""
    tf, gradients = sys.modules["tensorflow"].compat.v1, original(ys, xs, *args, **kwargs)
    if tf.executing_eagerly() or tf.get_default_graph().building_function:
        return gradients
    losses = [loss.op for loss in tf.nest.flatten(ys) if isinstance(loss, tf.Tensor)]
    of_weights = {
        place: getattr(gradient, "values", gradient).op
        for place, (source, gradient) in enumerate(zip(tf.nest.flatten(xs), gradients))
        if gradient is not None and places.op_of_variable(source)
    }
    ops = list(of_weights.values())
    if not ops or any(op._control_flow_context for op in (*losses, *ops)):
        return gradients
    _copy_other_weights(losses, ops, [places.op_of_variable(each) for each in tf.nest.flatten(xs)])
    awaited = losses if _needs_no_more(losses, ops) else []
    together = tf.tuple([gradients[place] for place in of_weights], control_inputs=awaited)
    waiting = dict(zip(of_weights, together))
    return [waiting.get(place, gradient) for place, gradient in enumerate(gradients)]


def _copy_other_weights(losses: Sequence[Node], gradients: Sequence[Node], own: Sequence[Node]) -> None:
    """A generator's gradient reads its judge's weights, which the same run may update in place meanwhile.

    A copy needs nothing else, so it is made as the run begins. After an effect, a later value may be meant.
    """
    forward = set(places.upstream(losses, _inputs_of))
    newest = max((op._id for op in forward), default=0)
    backward = [op for op in places.upstream(gradients, _inputs_of) if op._id > newest]
    if not forward or any(op.type.startswith(_UPDATES) for op in (*forward, *backward)):
        return
    for op in (op for op in backward if not op._control_flow_context):
        for place, read in enumerate(list(op.inputs)):
            variable = places.variable_behind(read.op) if read.op.type == "Identity" else None
            if variable and variable.type == "VariableV2" and variable not in own and read.dtype.is_floating:
                op._update_input(place, read * 1)


def _needs_no_more(losses: Sequence[Node], gradients: Sequence[Node]) -> bool:
    """Whether computing the losses too takes no further feed, and has no further effect."""
    needed = set(places.upstream(gradients, _inputs_of))
    more = places.upstream(losses, lambda op: [] if op in needed else _inputs_of(op))
    return all(op in needed or places.variable_behind(op) or _is_plain(op) for op in more)


def _inputs_of(op: Node) -> list[Node]:
    return [*places.sources_in_graph(op), *op.control_inputs]


def _is_plain(op: Node) -> bool:
    has_effect = op.op_def.is_stateful or op.type.startswith(("Assign", "Scatter"))
    return op.type in ("ResourceGather", "Assert") or not (has_effect or op.type == "Placeholder")
