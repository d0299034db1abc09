"""Carries over an optimizer's count of steps and its slots.

Every old optimizer saved up to two scalars, and then each slot for all trained weights in turn.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...internals.private import private
from ...internals.shapes import Model, Optimizer
from ...kept.registry import saved_name
from ..request import Gap, Verdict
from .building import MODELS
from .keras_2 import optimizers as later_optimizers
from .layers import Context, Part
from .weights import Source, Weights

# Each slot's name in Keras 2's legacy optimizers, and the list that holds it in Keras 3's.
_SLOTS = {
    "SGD": [("momentum", "momentums")],
    "Adagrad": [("accumulator", "_accumulators")],
    "Adadelta": [("accum_grad", "_accumulated_grads"), ("accum_var", "_accumulated_delta_vars")],
    "Adam": [("m", "_momentums"), ("v", "_velocities"), ("vhat", "_velocity_hats")],
    "Adamax": [("m", "_m"), ("v", "_u")],
    "Nadam": [("m", "_momentums"), ("v", "_velocities")],
    "RMSprop": [("rms", "_velocities"), ("momentum", "_momentums"), ("mg", "_average_gradients")],
    "Ftrl": [("accumulator", "_accumulators"), ("linear", "_linears")],
}
_SWITCHED_BY = {"vhat": "amsgrad", "mg": "centered", "momentum": "momentum"}


class OptimizerState:
    def __init__(self, model: Part, weights: Weights, context: Context) -> None:
        """Also freezes the inner models that the state shows to have been frozen."""
        self._context, self._weights = context, weights
        saved: Any = context.old.training
        self._saved = saved["optimizer_config"]
        self._name, self._config = (
            self._saved["class_name"].removeprefix(saved_name("")),
            self._saved["config"],
        )
        self._is_later = later_optimizers.is_one(self._saved) and not context.supplied.overrides(self._name)
        self._datasets = context.old.optimizer_weights
        if self._name == "Ftrl" and not self._is_later:  # it alone saved both slots of each weight together
            self._datasets = [*self._datasets[:1], *self._datasets[1::2], *self._datasets[2::2]]
        self._trained: list[Source] | None = None
        self._scalar_count = 0
        self.frozen_models: list[str] = []
        if self._is_later:
            self._trained = next(self._guesses(model))[1]
        if (
            self._is_later
            or not self._datasets
            or self._name not in _SLOTS
            or context.supplied.overrides(self._name)
        ):
            return
        for frozen, trained in self._guesses(model):
            if (count := self._scalars_before(trained)) is not None:
                self._trained, self._scalar_count = trained, count
                for part in frozen:
                    part.layer.trainable = False
                    self.frozen_models.append(part.spec["config"].get("name"))
                    context.note(f"The optimizer did not train {part.layer.name!r}, so it stays frozen.")
                return

    def _guesses(self, model: Part) -> Iterator[tuple[list[Part], list[Source]]]:
        """Standalone Keras did not save whether an inner model was frozen."""
        old = self._context.old
        named = list(zip(old.weight_names, self._weights.sources, strict=True))
        if old.sorts_trained_weights:
            named.sort(key=lambda pair: pair[0])
        sources = [source for _, source in named if source.is_trainable]
        inner = [part for part in model.children if part.spec["class_name"] in MODELS]
        for frozen in [[]] if old.is_from_tensorflow_2 else ([], *([part] for part in inner), inner):
            yield frozen, [source for source in sources if source.part not in frozen]

    def _slots(self) -> list[tuple[str, str]]:
        return [
            slot
            for slot in _SLOTS[self._name]
            if self._config.get(_SWITCHED_BY.get(slot[0], ""), slot[0] not in _SWITCHED_BY)
        ]

    def _scalars_before(self, trained: list[Source]) -> int | None:
        shapes = [dataset.shape for dataset in self._datasets]
        own = [source.dataset.shape for source in trained]
        # Standalone Keras also saved a momentum that was off, and stand-ins for AMSGrad's slot.
        endings: tuple[list[Any], ...] = ([], [(1,)] * len(own), [()] * len(own), own)
        for count, ending in itertools.product((0, 1, 2), endings):
            if shapes == [()] * count + own * len(self._slots()) + ending:
                return count
        return None

    def restore(self, model: Model) -> None:
        context, optimizer = self._context, model.optimizer
        if context.is_keras_3 or self._is_later:  # or else it would warn of missing slots at each load
            optimizer.build(model.trainable_weights)
        if not self._datasets:
            context.note(
                "The optimizer starts afresh, as it did in the old Keras: the file has no state for it."
            )
            return
        if self._is_later and later_optimizers.restore(
            self._saved, self._datasets, self._trained or [], self._weights, model
        ):
            context.note(f"The optimizer goes on from step {int(optimizer.iterations.numpy())}.")
            return
        if self._trained is None or self._is_later:
            cause = "does not fit the trainable weights"
            if self._name not in (*_SLOTS, *later_optimizers.NAMES) or context.supplied.overrides(self._name):
                cause = f"has the unknown layout of {self._name}"
            reason = f"the optimizer's state {cause}. --no-compile leaves it out, for you to compile anew."
            context.gaps.append(Gap(Verdict.DIFFERENT, reason))
            return
        if not context.is_keras_3:
            private(optimizer, "_create_all_weights")(model.trainable_weights)
        places = {id(variable): place for place, variable in enumerate(model.trainable_weights)}
        remaining = iter(self._datasets[self._scalar_count :])
        for name, list_name in self._slots():
            for variable, value in self._weights.slots(dict(zip(self._trained, remaining, strict=False))):
                if id(variable) in places and context.is_keras_3:
                    private(optimizer, list_name)[places[id(variable)]].assign(value)
                elif id(variable) in places:
                    optimizer.get_slot(variable, name).assign(value)
        self._restore_count(optimizer)

    def _restore_count(self, optimizer: Optimizer) -> None:
        if not self._scalar_count:
            if self._config.get("decay"):
                self._context.note(
                    "The file has no count of steps, so the rate's decay starts again, as it used to."
                )
            return
        steps = int(self._datasets[0][()])
        optimizer.iterations.assign(steps)
        self._context.note(f"The optimizer goes on from step {steps}.")
        if self._name == "Nadam":
            product = private(optimizer, "_u_product" if self._context.is_keras_3 else "_m_cache")
            product.assign(self._product_after(steps))

    def _product_after(self, steps: int) -> float:
        """Keras 2.2 did not save it. It is zero in float32 long before the limit."""
        pace = self._config.get("schedule_decay", self._config.get("decay"))
        numbers = np.arange(1, min(steps, 100_000) + 1)
        return float(np.prod(self._config["beta_1"] * (1 - 0.5 * 0.96 ** (numbers * pace))))
