"""Keras 2.2.4's optimizers.

tf-keras's legacy classes are not enough: they treat embeddings' gradients as sparse, share their slots
between models, and save other weights.
"""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src.optimizers import optimizer_v1
from tf_keras.src.optimizers.legacy import optimizer_v2

from ...old_apis import idioms
from ...old_apis.defaults import STANDALONE_OPTIMIZERS
from .. import notice
from . import lookup
from .optimizer_base import BuiltInOptimizer, Updater
from .optimizer_base import Optimizer as Optimizer
from .optimizer_base import clip_norm as clip_norm


def _blend(average: Any, value: Any, keep: Any) -> Any:
    return keep * average + (1 - keep) * value


class SGD(BuiltInOptimizer):
    _saves_iterations = True

    def _rule(self, rate: Any, step: Any) -> Any:
        def rule(gradient: Any, velocity: Any) -> Any:
            velocity = self.momentum * velocity - rate * gradient
            return self.momentum * velocity - rate * gradient if self.nesterov else velocity, velocity

        return rule, []


class RMSprop(BuiltInOptimizer):
    def _rule(self, rate: Any, step: Any) -> Any:
        def rule(gradient: Any, squares: Any) -> Any:
            squares = _blend(squares, tf.square(gradient), self.rho)
            return -rate * gradient / (tf.sqrt(squares) + self.epsilon), squares

        return rule, []


class Adagrad(BuiltInOptimizer):
    def _rule(self, rate: Any, step: Any) -> Any:
        def rule(gradient: Any, squares: Any) -> Any:
            squares = squares + tf.square(gradient)
            return -rate * gradient / (tf.sqrt(squares) + self.epsilon), squares

        return rule, []


class Adadelta(BuiltInOptimizer):
    _plain_arguments = ("epsilon", "rho")
    _slot_count = 2

    def _rule(self, rate: Any, step: Any) -> Any:
        def rule(gradient: Any, squares: Any, squared_moves: Any) -> Any:
            squares = _blend(squares, tf.square(gradient), self.rho)
            move = gradient * tf.sqrt(squared_moves + self.epsilon) / tf.sqrt(squares + self.epsilon)
            return -rate * move, squares, _blend(squared_moves, tf.square(move), self.rho)

        return rule, []


class Adam(BuiltInOptimizer):
    _slot_count = 2
    _saves_iterations = True

    def _new_slots(self, params: Sequence[Any]) -> list[list[Any]]:
        # Saved files hold a third slot for each weight, of one element where amsgrad is off.
        peaks = [current.zeros(param.shape if self.amsgrad else (1,)) for param in params]
        return [*super()._new_slots(params), peaks]

    def _rule(self, rate: Any, step: Any) -> Any:
        rate *= tf.sqrt(1 - self.beta_2**step) / (1 - self.beta_1**step)

        def rule(gradient: Any, mean: Any, squares: Any, peak: Any) -> Any:
            slots = [_blend(mean, gradient, self.beta_1), _blend(squares, tf.square(gradient), self.beta_2)]
            slots += [tf.maximum(peak, slots[1])] if self.amsgrad else []
            return -rate * slots[0] / (tf.sqrt(slots[-1]) + self.epsilon), *slots

        return rule, []


class Adamax(BuiltInOptimizer):
    _slot_count = 2
    _saves_iterations = True

    def _rule(self, rate: Any, step: Any) -> Any:
        rate /= 1 - self.beta_1**step

        def rule(gradient: Any, mean: Any, peak: Any) -> Any:
            mean, peak = _blend(mean, gradient, self.beta_1), tf.maximum(self.beta_2 * peak, tf.abs(gradient))
            return -rate * mean / (peak + self.epsilon), mean, peak

        return rule, []


class Nadam(BuiltInOptimizer):
    _plain_arguments = ("epsilon", "schedule_decay")
    _slot_count = 2
    _saves_iterations = True

    def _configure(self, arguments: dict[str, Any], clipping: dict[str, Any]) -> None:
        super()._configure(arguments, clipping)
        self.m_schedule = current.variable(1.0, name="m_schedule")

    def _rule(self, rate: Any, step: Any) -> Any:
        momentum, next_momentum = (
            self.beta_1 * (1 - 0.5 * 0.96 ** (at * self.schedule_decay)) for at in (step, step + 1)
        )
        product = self.m_schedule * momentum

        def rule(gradient: Any, mean: Any, squares: Any) -> Any:
            mean, squares = (
                _blend(mean, gradient, self.beta_1),
                _blend(squares, tf.square(gradient), self.beta_2),
            )
            ahead = (1 - momentum) * gradient / (1 - product) + next_momentum * mean / (
                1 - product * next_momentum
            )
            return -rate * ahead / (tf.sqrt(squares / (1 - self.beta_2**step)) + self.epsilon), mean, squares

        return rule, [(self.m_schedule, product)]


class TFOptimizer(Optimizer):
    """Wraps a `tf.train` optimizer."""

    def __init__(self, optimizer: Any) -> None:
        notice.record(idioms.TF_TRAIN_OPTIMIZER)
        super().__init__()
        self.optimizer = optimizer
        self.iterations = current.variable(0, "int64", "iterations")

    def get_updates(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        gradients = self.optimizer.compute_gradients(loss, params)
        self.updates = [self.optimizer.apply_gradients(gradients, global_step=self.iterations)]
        return self.updates

    def eager_updater(self, params: Sequence[Any]) -> Updater:
        return lambda gradients: [
            self.optimizer.apply_gradients(zip(gradients, params, strict=True), self.iterations)
        ]

    def get_config(self) -> dict[str, Any]:
        raise NotImplementedError("A tf.train optimizer cannot be saved with a Keras model.")


sgd, rmsprop, adagrad, adadelta, adam, adamax, nadam = SGD, RMSprop, Adagrad, Adadelta, Adam, Adamax, Nadam
serialize = lookup.serialize


def deserialize(config: dict[str, Any], custom_objects: Any = None) -> Any:
    names = {name.lower(): name for name in STANDALONE_OPTIMIZERS}
    name = names.get(config["class_name"].lower(), config["class_name"])
    return lookup.deserialize({**config, "class_name": name}, custom_objects, "keras.optimizers", "optimizer")


def get(identifier: Any) -> Any:
    if isinstance(identifier, tf.train.Optimizer):
        return TFOptimizer(identifier)
    if isinstance(identifier, str):
        identifier = {"class_name": identifier, "config": {}}
    if isinstance(identifier, dict):
        return deserialize(identifier)
    if not isinstance(identifier, optimizer_v1.Optimizer | optimizer_v2.OptimizerV2):
        raise ValueError(f"Expected an optimizer or its name, received {identifier!r}")
    return identifier
