"""Leads from the first difference to the lines of both scripts, and to what to do next."""

import dataclasses
import shlex
from collections.abc import Sequence

from ...compare.facts import Cause
from ...old_apis import idioms
from ...recording import events
from . import advice
from .advice import Advice
from .differences import KINDS, LOADED_WEIGHTS, Difference
from .forward import first_layers_apart
from .judges import judges
from .record import Record
from .updates import is_outside_the_steps
from .whereabouts import layer_named, layer_with, line_of_step, line_of_weight, partner_of

_Lines = tuple[str | None, str | None]
_USUAL_ADVICE = {
    "shapes": "Compare the sizes of these layers, and which weights each side trains.",
    LOADED_WEIGHTS: "Look for a load or a restore that was lost, or that reads another file.",
    "initializers": "Give B's weight the initializer of A's, and an initializer object of its own.",
    "steps": "Compare the numbers of epochs and batches, and what stops the training early.",
    "shuffling": "Shuffle the same rows in B, at the same point of the pipeline.",
    "batches": "Compare how the data is read, prepared and cut into batches before these lines.",
    "noise": "Compare the seeds of the random ops, and where a dataset is cached.",
    "metrics": "Compare the metrics that are compiled, and the validation data.",
    "callbacks": "Give B's callback the settings of A's.",
    "logs": "Compare what each script logs under this name, and how often.",
    "values": "Compare what these lines are given, and whether the model runs in training mode there.",
    "prints": "Compare what these lines print.",
    "files": "Compare what is written to this file. `--keep DIR` keeps both sides' files.",
    "ending": "Compare how the scripts end.",
}


def cause_of(failing: Sequence[Difference], a: Record, b: Record) -> Cause:
    """`failing` is in the order in which one difference causes the next."""
    first = failing[0]
    series = first.series.name if first.series.points_compared else None
    cause = Cause(KINDS[first.kind], first.step, first.place, first.detail, series=series)
    if entry := first.entry:
        name = shlex.quote(f"{entry.kind}:{entry.name}")
        words = f"{_USUAL_ADVICE[entry.kind]} If it is meant, add `--allow {name}`."
        outside = _on_outside(failing, a) if entry.kind == "values" else None
        lines: _Lines = entry.line_a, entry.line_b
        words = outside.words if outside else words
        # A value is most often computed for the next step, and a print tells of the last.
        step = entry.step if entry.kind == "values" else first.step
        return dataclasses.replace(cause, step=step, line_a=lines[0], line_b=lines[1], advice=words)
    lines, (words, idiom) = _explained(first, failing, a, b)
    return dataclasses.replace(
        cause,
        line_a=lines[0] or line_of_step(a, first.step),
        line_b=lines[1] or line_of_step(b, first.step),
        advice=words,
        idiom=idiom.name if idiom else None,
    )


def _explained(
    first: Difference, failing: Sequence[Difference], a: Record, b: Record
) -> tuple[_Lines, Advice]:
    if first.weight is not None:
        return _of_update(first, a.weights[first.weight], failing, a, b)
    if first.kind in ("batches", "loss", "outputs") and first.step is not None:
        return _of_forward_pass(first, first.step, failing, a, b)
    idiom = idioms.FIT_GENERATOR if idioms.FIT_GENERATOR in first.idioms else None
    return _lines_of_named_weights(first, a, b), Advice(_USUAL_ADVICE.get(first.kind, ""), idiom)


def _lines_of_named_weights(first: Difference, a: Record, b: Record) -> _Lines:
    if first.kind == "shapes":
        paired = (a, b.lined_up("A")), (b, b.lined_up("B"))
        lone = [
            line_of_weight(
                side, next((w for w in side.weights if w.is_trained and w.number not in taken), None)
            )
            for side, taken in paired
        ]
        return lone[0], lone[1]
    weight = next((weight for weight in a.weights if first.place.endswith(f" of {weight.name}")), None)
    return line_of_weight(a, weight), line_of_weight(b, weight and partner_of(weight, b))


def _of_forward_pass(
    first: Difference, step: int, failing: Sequence[Difference], a: Record, b: Record
) -> tuple[_Lines, Advice]:
    in_a, in_b = a.steps[step], b.steps[step]
    if first.kind == "outputs":
        name_a, name_b = first_layers_apart(in_a, in_b, first.place)
        layer_a, layer_b = layer_named(a, name_a), layer_named(b, name_b)
        lines = layer_a.line if layer_a else None, layer_b.line if layer_b else None
        return lines, advice.on_layers(layer_a, layer_b)
    if outside := _on_outside(failing, a):
        return (None, None), outside
    if first.kind == "batches":
        return (None, None), Advice(_USUAL_ADVICE[first.kind])
    layers = (layer_named(b, output[0]) for output in reversed(in_b.outputs))
    last = next((layer for layer in layers if layer and "loss" not in layer.settings), None)
    return (None, None), advice.on_loss(a, b, last, sum(in_b.losses) < sum(in_a.losses))


def _on_outside(failing: Sequence[Difference], a: Record) -> Advice | None:
    for weight in (a.weights[d.weight] for d in failing if d.weight is not None):
        if is_outside_the_steps(weight, a):
            made = line_of_weight(a, weight)
            return Advice(
                f"No step trains {weight.name}{f' ({made})' if made else ''}, and the scripts give it "
                "different values. Compare when each copies or assigns to it."
            )
    return None


@judges(events.OptimizerMade)
def _of_update(
    first: Difference, weight: events.WeightMet, failing: Sequence[Difference], a: Record, b: Record
) -> tuple[_Lines, Advice]:
    partner = partner_of(weight, b)
    lines = line_of_weight(a, weight), line_of_weight(b, partner)
    evidence = first.series._evidence
    assert evidence is not None
    if weight.role.startswith("moving_"):
        # A variance does not start at 0, so only the mean tells how the averages are corrected.
        mean = weight.name.replace("moving_variance", "moving_mean")
        moves = next((d.series._evidence for d in failing if d.place == mean), None) or evidence
        layers = layer_with(a, weight), layer_with(b, partner)
        return lines, advice.on_averages(*layers, (moves.a[0], moves.b[0]))
    if outside := _on_outside([first], a):
        return lines, outside
    if not evidence.a.any() or not evidence.b.any():
        return lines, Advice("Check which weights are frozen, and when: Keras 2 looked only at `compile`.")
    if first.step == len(a.steps) - 1 > 0 and evidence.differs.sum() == 1:
        return lines, Advice("Compare what the scripts do to this weight after the last step.")
    in_a, in_b = a[events.OptimizerMade], b[events.OptimizerMade]
    pairs = list(zip(in_a, in_b, strict=True)) if len(in_a) == len(in_b) else []
    pairs = [pair for pair in pairs if advice.optimizer_gaps(*pair)] or pairs
    # Nothing tells which of several optimizers has this weight.
    if len({(one.line, other.line) for one, other in pairs}) != 1:
        return lines, Advice("Compare the optimizers that train this weight, and what sets it between steps.")
    roles = {a.weights[d.weight].role for d in failing if d.weight is not None}
    words = advice.on_optimizers(
        *pairs[0], is_first=evidence.differs[0], only_embeddings=roles == {"embeddings"}
    )
    return (pairs[0][0].line, pairs[0][1].line), words
