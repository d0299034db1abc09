"""The one account of a side's training, which the watchers of each runtime report to."""

from __future__ import annotations

import collections
import os
import threading
import time
from typing import Any, Hashable, Iterable, Sequence

import numpy as np

from . import events
from .chance.draws import Draws
from .chance.orders import Orders
from .chance.origins import Origins, checksum, is_drawn
from .chance.streams import is_scripts
from .hooks import Function, callers
from .journal import Journal
from .lockstep import weights as variables
from .lockstep.pairing import layer_of
from .lockstep.partners import Alone, Follower, Leader
from .lockstep.trace import EVALUATION, Trace
from .lockstep.weights import Weight
from .plan import Plan
from .results.endings import lines_ahead

# The layers' outputs only serve to name a cause, and would outgrow the rest of a long journal.
_STEPS_WITH_OUTPUTS = 100
_LARGEST_SAMPLE = 4096
# A gradient this far below the step's largest is what rounding leaves of a sum that cancels.
_ROUNDING_OF_GRADIENTS, _FADING = 1e-4, 0.9


class LimitReached(SystemExit):
    """Ends the script at --steps or --epochs."""


class Step:
    """What one training step was seen to do."""

    def __init__(self) -> None:
        self.trained: list[Weight] = []
        self.losses: list[float] = []
        self.batch: list[Any] = []
        self.outputs: list[tuple[str, str, Any]] = []  # a layer's name, class and output
        self.gradients: list[tuple[Weight, Any]] = []

    @classmethod
    def joined(cls, parts: Sequence[Step]) -> Step:
        step = cls()
        for name, values in vars(step).items():
            values += [value for part in parts for value in getattr(part, name)]
        step.trained = list(dict.fromkeys(step.trained))
        return step


def digest(values: Any) -> events.Digest:
    flat = np.asarray(values).reshape(-1)
    if flat.dtype.kind not in "fiub" or not flat.size:
        return [flat.size, 0.0, 0.0]
    sample = flat[:: max(1, flat.size // _LARGEST_SAMPLE) | 1].astype(np.float64)
    with np.errstate(all="ignore"):
        return [flat.size, float(abs(sample).mean()), float((sample * np.cos(np.arange(len(sample)))).mean())]


def scripts_place() -> Hashable:
    return tuple((frame.f_code, frame.f_lineno) for frame in callers() if is_scripts(frame))


def _numbers_of(weights: Sequence[Weight]) -> list[int]:
    return [weight.number for weight in weights if weight.number is not None]


class Recorder:
    def __init__(self, plan: Plan, journal: Journal) -> None:
        self.plan, self.journal = plan, journal
        self.origins = Origins()
        self.orders = Orders(plan, journal, self._settled_steps)
        self.draws = Draws(plan, journal, self.origins, self.orders)
        self.steps = 0
        # Set while Keras's `fit`, `evaluate` or `predict` runs: the moment that running a model then is.
        self.moment: str | None = None
        self.rows_in_batch = 1
        self.after_step: list[Function] = []
        # Decides whether an eager tape was a step, which only shows once something else begins.
        self.settle: Function = lambda: None
        self.weights: list[Weight] = []
        # By the name of each weight of one of TensorFlow 1's cells.
        self.forget_biases: dict[str, float] = {}
        # The turns so far, of a step that the other side takes in one call.
        self._parts: list[Step] = []
        self._bystanders: set[Weight] = set()
        # Weights that were used before any training. The script may yet load others into them.
        self._untrained: dict[Weight, int] = {}
        self._models: dict[frozenset[Weight], int] = {}
        self._steps_of_model: collections.Counter[int] = collections.Counter()
        self._handed_over: set[str] = set()
        self._handed_to_step: set[Weight] = set()
        self._steps_at: collections.Counter[Hashable] = collections.Counter()
        self._place: Hashable = None
        self._largest_gradient = self._began = 0.0
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._partner = Alone()
        if plan.trace:
            trace = Trace(plan.trace, plan.takes_turns)
            self._partner = (
                Leader(trace) if plan.name == "A" else Follower(trace, plan, journal, self.origins)
            )

    @property
    def is_here(self) -> bool:
        """False in a fork of the side's process."""
        return os.getpid() == self._pid

    def _settled_steps(self) -> int:
        if threading.current_thread() is threading.main_thread():
            self.settle()
        return self.steps

    def cannot_see(self, what: str) -> None:
        self.journal.add_once(events.Unseen(what))

    def meet(self, weights: Iterable[Weight], *, trains: bool, is_late: bool = False) -> None:
        """Before training, only random weights need the other side's values."""
        with self._lock:
            met, distinct = [], dict.fromkeys(weights)
            # A cell's kernels may be drawn in parts, which only shows beside an old cell.
            cells = {layer_of(w.name) for w in distinct if w.role == "recurrent_kernel" and not self.steps}
            for weight in distinct:
                is_sure = trains and (weight.is_trained or weight.role)
                is_known = weight.number is not None and not (trains and weight in self._untrained)
                if is_known or (weight in self._bystanders and not is_sure):
                    continue
                (value,) = variables.read([weight])
                if weight in self._untrained and self._untrained.pop(weight) == checksum(value):
                    continue
                weight.origin = self.origins.of(value, weight.role)
                is_of_cell = weight.role.endswith("kernel") and layer_of(weight.name) in cells
                if weight.number is None and not (is_sure or is_of_cell or is_drawn(weight.origin)):
                    self._bystanders.add(weight)
                    continue
                if weight.number is None:
                    weight.number = len(self.weights)
                    self.weights.append(weight)
                weight.last_step = self.steps
                facts = weight.name, weight.role, weight.birth, weight.origin, weight.is_trained
                described = events.WeightMet(weight.number, *facts, value.shape, self.steps)
                described.forget_bias = self.forget_biases.get(weight.name)
                self.journal.add(described)
                met.append((weight, value, described))
            if met:
                self._partner.meet(met, self.steps, is_late)
            if not trains:
                self._untrained.update({w: checksum(variables.read([w])[0]) for w, _, _ in met})

    def before_assigning(self, weights: Sequence[Weight]) -> None:
        """Some of these are about to be assigned from the others."""
        if weights and not self.steps:
            self.journal.add_once(events.WeightsAssigned())
            self.meet(weights if self.plan.meets_assigned else (), trains=True)

    def note_places(self, weights: Sequence[Weight]) -> None:
        self.journal.add_once(events.WeightsPlaced(_numbers_of(weights)))

    def _hand_over(self, moment: str, weights: Iterable[Weight]) -> None:
        with self._lock:
            if moment not in self._handed_over:
                self._handed_over.add(moment)
                readable = [weight for weight in weights if weight.number is not None and weight.store]
                # Eager code hands over all weights, before it is known which the step uses.
                self.meet([w for w in readable if w in self._untrained and moment == "step"], trains=True)
                self._partner.hand_over(self.steps, moment, readable)

    def begin_evaluation(self, weights: Sequence[Weight]) -> None:
        self.meet(weights, trains=False)
        if self.moment and self.steps and not self._parts:
            self._hand_over(self.moment, weights)
        elif self.steps and not self._parts and any(weight.is_quiet for weight in weights):
            self._hand_over(EVALUATION, [weight for weight in weights if weight.is_like_a_bias])

    def begin_step(self, weights: Sequence[Weight], turns: Sequence[Sequence[Weight]] = ()) -> None:
        """It may yet turn out to be no step. `turns` has the weights that each of its losses trains."""
        if self.plan.steps and self.moment is None:
            self._place = scripts_place()
            if self._steps_at[self._place] >= self.plan.steps:
                self.end_script()
        self._partner.expect(turns)
        self.begin_turn(weights)
        if not self._parts:
            self.draws.forget_step()

    def begin_turn(self, weights: Sequence[Weight]) -> None:
        """A call may take several steps. Noise that it has drawn since the last belongs to this one."""
        if self._parts:
            fresh = [w for w in weights if w.number is not None and w.store and w not in self._handed_to_step]
            self._partner.hand_over(self.steps, "step", fresh)
        else:
            self._handed_to_step.clear()
            self._hand_over("step", weights)
        self._handed_to_step.update(weights)
        self._began = time.perf_counter()

    def end_script(self) -> None:
        self.journal.add_once(events.Cut(lines_ahead()))
        raise LimitReached()

    def end_step(
        self, step: Step, used: Sequence[Weight], ended: float | None = None, *, ends_call: bool = True
    ) -> None:
        seconds = (ended or time.perf_counter()) - self._began
        with self._lock:
            for weight in used:
                weight.last_step = self.steps
            self._parts.append(step)
            if not self._partner.is_partial(
                [w for part in self._parts for w in part.trained], len(self._parts)
            ):
                self._tell_step(seconds)
            self._steps_at[self._place] += self.moment is None and ends_call
        for listener in self.after_step if ends_call else ():
            listener()

    def _tell_step(self, seconds: float) -> None:
        step, self._parts = Step.joined(self._parts), []
        model = self._models.get(frozenset(step.trained))
        if model is None:
            model = self._models[frozenset(step.trained)] = len(self._models)
            self.journal.add(events.ModelTrained(_numbers_of(step.trained)))
        self._note_quiet(step.gradients)
        self._steps_of_model[model] += 1
        told = events.StepTaken(
            model, step.losses, seconds, self.draws.end_step(), [*map(digest, step.batch)]
        )
        if self._steps_of_model[model] <= _STEPS_WITH_OUTPUTS:
            told.outputs = [(name, kind, digest(output)) for name, kind, output in step.outputs]
        self.journal.add(told)
        self.steps = self.draws.step = self.steps + 1
        self._handed_over.clear()

    def _note_quiet(self, gradients: Sequence[tuple[Weight, Any]]) -> None:
        """A bias in front of a normalization has no gradient but rounding, which Adam makes a step of."""
        sizes = [abs(np.asarray(gradient, np.float32)).reshape(-1) for _, gradient in gradients]
        self._largest_gradient = max([_FADING * self._largest_gradient, *(s.max(initial=0) for s in sizes)])
        for (weight, _), size in zip(gradients, sizes):
            quiet = size < _ROUNDING_OF_GRADIENTS * self._largest_gradient
            weight.quiet, weight.is_like_a_bias = quiet if quiet.any() else None, True

    def set_aside(self, store: Any) -> None:
        """The store is about to close."""
        weights = [weight for weight in self.weights if weight.store is store]
        self._partner.set_aside(self.steps, weights)
        for weight in weights:
            weight.store = None

    def end(self, ending: events.Ended) -> None:
        self.settle()
        if self._parts:
            self._tell_step(0.0)
        self._partner.end(self.steps, [weight for weight in self.weights if weight.store])
        self.journal.add(ending)
