"""Finds a side's steps, weights and layers in its script."""

from ...recording import events
from ...recording.lockstep.pairing import layer_of
from .judges import judges
from .record import Record


@judges(events.StepsFrom)
def line_of_step(side: Record, step: int | None) -> str | None:
    """The call that took the step, or the side's last if it took fewer."""
    lines = [each.line for each in side[events.StepsFrom] if each.step <= (step or 0)]
    return lines[-1] or None if lines else None


@judges(events.LayerMade)
def layer_named(side: Record, name: str) -> events.LayerMade | None:
    """A weight's path may have the model before its layer, and a cell after it."""
    by_name = {layer.name: layer for layer in side[events.LayerMade]}
    layers = (by_name.get(part) for part in (name, *reversed(name.split("/"))))
    return next((layer for layer in layers if layer and layer.kind != "Sequential"), None)


def layer_with(side: Record, weight: events.WeightMet | None) -> events.LayerMade | None:
    return layer_named(side, layer_of(weight.name)) if weight and weight.role else None


@judges(events.WeightMade)
def line_of_weight(side: Record, weight: events.WeightMet | None) -> str | None:
    """A layer makes its weights only when it is first called, so its own line says more."""
    if layer := layer_with(side, weight):
        return layer.line or None
    made = (each.line for each in side[events.WeightMade] if weight and each.number == weight.number)
    return next(made, None) or None


def partner_of(weight: events.WeightMet, b: Record) -> events.WeightMet | None:
    return next((b.weights[own] for own, other in b.partners.items() if other == weight.number), None)
