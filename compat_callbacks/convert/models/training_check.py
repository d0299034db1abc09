"""Plans the training step that both sides take, takes it on the new one, and judges it."""

import collections
import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from ...internals.shapes import Model
from ..checking import inputs, old_side
from ..checking.judging import judge_step
from ..checking.reference import Results, Step
from ..request import Request, Verdict, first_line
from .compiling import as_old_mean
from .files import OldModel
from .writing import Written

_SAMPLES = 8
# With this rate an update is the gradient itself, and stands well above the weight's rounding.
_PROBE_RATE = 1.0
_PROBE_LOSS = "mean_squared_error"
# A few units in the last place of a float32.
_JITTER = 4e-7
_JITTERED_STEPS = 2


def _racing_averages(labels: list[str], results: Results) -> list[str]:
    calls = collections.Counter(name.replace("/", "_") for name, _ in results.layers)
    return [
        label
        for label, layers in collections.Counter(labels).items()
        if label.endswith(("/moving_mean", "/moving_variance"))
        and calls[label.rpartition("/")[0].replace("/", "_")] > layers
    ]


@dataclass(frozen=True)
class TrainingCheck:
    old: OldModel
    written: Written
    kept: ModuleType
    # Each step gets a model of its own from the file, which is never written again.
    load: Callable[[], Model]
    batch: list[np.ndarray]
    targets: list[np.ndarray]
    # For each output, as the old Keras names it, or None.
    losses: list[Any]

    @classmethod
    def plan(
        cls,
        request: Request,
        old: OldModel,
        written: Written,
        kept: ModuleType,
        load: Callable[[], Model],
        arrays: Sequence[np.ndarray],
        outputs: Sequence[np.ndarray],
    ) -> "TrainingCheck":
        size = (written.inputs[0].shape or [None])[0] or _SAMPLES
        losses = written.losses or [_PROBE_LOSS if each.dtype.kind == "f" else None for each in outputs]
        given = inputs.read_targets(request.inputs) if request.inputs else {}
        random = np.random.default_rng(0)
        targets = [
            given[place][:size] if place in given else inputs.generate_target(output[:size], loss, random)
            for place, (output, loss) in enumerate(zip(outputs, losses, strict=True))
        ]
        return cls(old, written, kept, load, [each[:size] for each in arrays], targets, losses)

    def task(self) -> dict[str, Any]:
        """What the old side needs. It reads the optimizer's state from OLD by itself."""
        saved: Any = self.old.training
        if not self.written.losses:
            saved = {"optimizer_config": {"class_name": "SGD", "config": {"lr": _PROBE_RATE}}}
        return {
            "optimizer": saved["optimizer_config"],
            "losses": self.losses,
            "loss_weights": self.written.loss_weights,
            "has_state": bool(self.written.losses and self.old.optimizer_weights),
            "frozen": self.written.frozen_models,
            "sorted_by": self.old.weight_names if self.old.sorts_trained_weights else None,
            "samples": len(self.batch[0]),
        }

    def old_targets(self) -> list[np.ndarray]:
        return [target for target, loss in zip(self.targets, self.losses, strict=True) if loss]

    def judge(self, results: Results, notes: list[str]) -> tuple[Verdict, str]:
        advice = "If the loss needs special targets, give them with --inputs."
        if results.step is None:
            return Verdict.UNCHECKED, f"the old model took no training step ({results.failure}). {advice}"
        try:
            new, sizes = self._step()
        except Exception as error:  # Keras's, TensorFlow's, or that of the user's class
            return Verdict.UNCHECKED, f"the new model took no training step ({first_line(error)}). {advice}"
        old = Step(results.step.loss, self.written.weights.in_new_layout(results.step.updates))
        jittered = (self._step(np.random.default_rng(seed))[0] for seed in range(_JITTERED_STEPS))
        labels = self.written.weights.labels()
        racing = _racing_averages(labels, results)
        roundings = [np.inf if label in racing else size for label, size in zip(labels, sizes, strict=True)]
        if racing:
            notes.append(
                f"Not compared: {', '.join(racing)}. A shared layer's calls moved them in no set order."
            )
        return judge_step(old, new, labels, roundings, jittered)

    def _step(self, jitter: np.random.Generator | None = None) -> tuple[Step, list[float]]:
        """Also gives the rounding of each weight, below which no update shows."""
        gc.collect()
        model = self.load()
        if not self.written.losses:
            losses = [
                as_old_mean(loss, output, self.old, self.kept)
                for loss, output in zip(self.losses, model.outputs, strict=True)
            ]
            model.compile(self.kept.SGD(learning_rate=_PROBE_RATE), old_side.as_outputs(model, losses))
        model.run_eagerly = True
        weights = model.weights
        variables = [weights[place] for place in self.written.places]
        for variable in variables if jitter else ():
            value = variable.numpy()
            variable.assign((value * (1 + _JITTER * jitter.normal(size=value.shape))).astype(value.dtype))  # type: ignore[union-attr]
        before = [variable.numpy() for variable in variables]
        loss = old_side.train_eagerly(model, self.batch, self.targets if any(self.losses) else None)
        updates = [variable.numpy() - value for variable, value in zip(variables, before, strict=True)]
        return Step(loss, updates), [float(np.linalg.norm(np.spacing(each))) for each in before]
