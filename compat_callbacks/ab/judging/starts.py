"""Judges what is pinned: the weights that the sides start with, their shuffling and their noise."""

import math
import re

from ...compare.report.wording import listed
from ...compare.settings import Settings
from ...old_apis import idioms
from ...recording import events
from ...recording.chance.origins import SET, is_drawn
from ...recording.chance.sources import shuffling
from ...recording.events import Origin
from .differences import LOADED_WEIGHTS, Findings
from .judges import judges
from .record import Record

_REPEATED_NOISE: dict[type[events.Event], str] = {
    events.NoiseFixedBySeed: "a random op has a fixed seed, so every step gets the same numbers",
    events.NoiseCached: "a dataset is cached after its random ops, so every epoch gets the same numbers",
}
# What differs from the start, whatever the steps do.
KINDS = (LOADED_WEIGHTS, "initializers", "shuffling")
Draws = list[dict[tuple[object, ...], str]]


@judges(events.WeightMet, events.Paired, events.CarriedOn, events.GaveUp, events.ModelTrained)
def judge_weights(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    if any(alone := trained_alone(a, b)):
        found.differs("shapes", "the models' shapes", with_sides(alone))
    first_with_draw: Draws = [{}, {}]
    for pair in sorted(b.pairs, key=lambda pair: pair.a):
        name, before = b.name_of_partner(pair.b, a), len(found.differences)
        parts = [(f"the {gate} in {name}", in_a, in_b) for gate, in_a, in_b in pair.gates]
        for part in parts or [(name, a.weights[pair.a].origin, b.weights[pair.b].origin)]:
            _judge_start(pair, *part, first_with_draw, settings.rtol, found)
        del found.differences[before + 1 :]


def _judge_start(
    pair: events.Paired, name: str, in_a: Origin, in_b: Origin, firsts: Draws, rtol: float, found: Findings
) -> None:
    starts = f"{_in_words(in_a)} in A and {_in_words(in_b)} in B"
    if SET in (in_a["kind"], in_b["kind"]):
        if not pair.is_alike:
            sizes = "its norm is {:.4g} in A and {:.4g} in B".format(*pair.sizes)
            detail = f"the script gives it other values: {sizes}" if in_a == in_b else f"it starts {starts}"
            found.differs(LOADED_WEIGHTS, f"the first value of {name}", detail)
    elif not _is_same_distribution(in_a, in_b, rtol):
        place = f"the initializer of {name}"
        found.differs("initializers", place, f"it starts {starts}", idioms.LAYER_DEFAULTS)
    elif is_drawn(in_a):
        draws = zip(firsts, (in_a, in_b), strict=True)
        sources = [first.setdefault(tuple(origin["draw"]), name) for first, origin in draws]
        if sources[0] != sources[1]:
            words = ["with a draw of its own" if each == name else f"as a copy of {each}" for each in sources]
            detail = "it starts {} in A and {} in B".format(*words)
            found.differs("initializers", f"the first value of {name}", detail)


def trained_alone(a: Record, b: Record) -> list[list[events.WeightMet]]:
    """A's weights that are trained and have no partner, and B's."""
    until = b.gave_up[0].step if b.gave_up else min(len(a.steps), len(b.steps)) - 1

    def alone(side: Record, paired: set[int]) -> list[events.WeightMet]:
        unpaired = (weight for weight in side.weights if weight.number not in paired)
        return [w for w in unpaired if (w.is_trained or w.number in side.trained) and w.step <= until]

    return [alone(a, b.lined_up("A")), alone(b, b.lined_up("B"))]


def with_sides(alone: list[list[events.WeightMet]]) -> str:
    return "; ".join(
        f"only {name} trains {listed([_with_shape(weight) for weight in weights], most=6)}"
        for name, weights in zip("AB", alone, strict=True)
        if weights
    )


def _with_shape(weight: events.WeightMet) -> str:
    return f"{weight.name} {tuple(weight.shape)}"


def _is_same_distribution(a: Origin, b: Origin, rtol: float) -> bool:
    largest = max(map(abs, a["numbers"] + b["numbers"]), default=0)
    return a["kind"] == b["kind"] and all(
        math.isclose(*pair, abs_tol=rtol * largest) for pair in zip(a["numbers"], b["numbers"], strict=True)
    )


def _in_words(origin: Origin) -> str:
    return {
        SET: "with values that the script set or loaded",
        "constant": "as the constant {:.4g}",
        "uniform": "uniform from {:.4g} to {:.4g}",
        "normal": "normal with mean {:.4g} and deviation {:.4g}",
        "truncated normal": "truncated normal with mean {:.4g} and deviation {:.4g}",
        "orthogonal": "orthogonal with gain {:.4g}",
    }[origin["kind"]].format(*origin["numbers"])


@judges(events.Shuffled, events.ShuffledAtEpochEnd, events.ShuffledToNoEffect, events.LoopShuffled)
def judge_shuffling(a: Record, b: Record, found: Findings) -> None:
    # In a single epoch, whether `on_epoch_end` is called changes nothing.
    counts_epoch_ends = max(len(a.epochs), len(b.epochs)) > 1 or (
        a[events.ShuffledAtEpochEnd] and b[events.ShuffledAtEpochEnd]
    )

    def shuffled(side: Record) -> set[str]:
        at_ends = side[events.ShuffledAtEpochEnd] if counts_epoch_ends else []
        return set(
            filter(
                None,
                [
                    *(each.what for each in side[events.Shuffled]),
                    *(each.what for each in at_ends),
                    *(fit.shuffling for fit in side.fits),
                ],
            )
        )

    in_a, in_b = shuffled(a), shuffled(b)
    # The shared orders would hide that one side draws another, before it shuffles for its first epoch.
    first = [[each.drawn for each in side[events.LoopShuffled] if not each.step] for side in (a, b)]
    if any(own != other for own, other in zip(*first, strict=False)):
        found.differs("shuffling", "the script's own shuffle", "it draws another order in B than in A")
    for loop, fit, facts in ((a, b, in_a), (b, a, in_b)):
        epoch_starts = [0, *(epoch.step for epoch in fit.epochs[:-1])]
        in_loop = [each.step for each in loop[events.LoopShuffled] if each.step < len(fit.steps)]
        if fit.epochs and in_loop == sorted(epoch_starts + [each.step for each in fit[events.LoopShuffled]]):
            facts.add(shuffling(loop.plan.loop_rows))
    if any(words.startswith("rows") for words in in_a | in_b):  # one side does not know how many
        in_a, in_b = ({re.sub(r"\d+ rows", "rows", words) for words in side} for side in (in_a, in_b))
    # The order of validation data that is read whole is of no account.
    harmless = {each.what for side in (a, b) for each in side[events.ShuffledToNoEffect]}
    if (in_a ^ in_b) - harmless:
        lists = ("; ".join(sorted(side)) or "nothing" for side in (in_a, in_b))
        detail = "Keras and tf.data shuffle {} in A, and {} in B".format(*lists)
        found.differs("shuffling", "the shuffling", detail)
    else:
        _judge_shuffling_of_fits(a, b, found)


def _judge_shuffling_of_fits(a: Record, b: Record, found: Findings) -> None:
    """Both sides shuffle the same things somewhere, but perhaps not in the same epochs."""

    def shuffles(side: Record, number: int) -> bool | None:
        fit = side.fits[number]
        if fit.shuffling or fit.source_shuffling:
            return True
        return None if fit.source_shuffling is None and side[events.Shuffled] else False

    fits_in_b = {epoch.step: epoch.fit for epoch in b.epochs}
    for epoch in (epoch for epoch in a.epochs if epoch.step in fits_in_b):
        in_a, in_b = shuffles(a, epoch.fit), shuffles(b, fits_in_b[epoch.step])
        if None not in (in_a, in_b) and in_a != in_b:
            detail = f"only {'A' if in_a else 'B'} shuffles"
            found.differs("shuffling", f"the shuffling of fit {epoch.fit + 1}", detail)
            return


@judges(events.OrderRepeated)
def only_b_repeats_its_order(a: Record, b: Record) -> bool:
    """Keras 3.16 shuffles arrays in one way for every epoch and every `fit`, which the shared orders hide."""
    in_a, in_b = (sum(fit.epochs for fit in side[events.OrderRepeated]) for side in (a, b))
    return in_b > max(in_a, 1)


@judges(events.NoiseFixedBySeed, events.NoiseCached)
def judge_noise(a: Record, b: Record, found: Findings) -> None:
    """The loss shows all other differences in noise, since both sides get the same random numbers."""
    for kind, words in _REPEATED_NOISE.items():
        if bool(a[kind]) != bool(b[kind]):
            found.differs("noise", "the noise", f"in {'A' if a[kind] else 'B'} {words}")
    for step, (in_a, in_b) in enumerate(zip(a.steps, b.steps, strict=False)):
        for draw, (count, _) in in_a.draws.items():
            if (other := in_b.draws.get(draw, (count,))[0]) != count:
                detail = f"{draw} numbers are drawn {count} times in A and {other} times in B"
                found.differs("noise", "the noise", detail, step=step)
                return
