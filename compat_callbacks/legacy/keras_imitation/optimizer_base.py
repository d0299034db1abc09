"""Keras 2.2.4's optimizer interface, which scripts subclass, and the engine behind the built-in ones."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src.optimizers import optimizer_v1

from ...old_apis import idioms
from ...old_apis.defaults import STANDALONE_OPTIMIZERS
from .. import keras_usage, notice
from ..errors import GraphOnlyError
from .keras1 import legacy_get_updates_support

# Takes the gradients, and gives the ops that change the weights.
Updater = Callable[[Sequence[Any]], list[Any]]


def clip_norm(g: Any, c: float, n: Any) -> Any:
    return tf.scalar_mul(c / tf.maximum(n, c), g) if c > 0 else g


class Optimizer(optimizer_v1.Optimizer):
    @property
    def learning_rate(self) -> Any:
        return self.lr

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        self.lr = rate

    def _clipped(self, gradients: Sequence[Any]) -> list[Any]:
        """`clipnorm` limits the norm of all gradients together. Today it limits each one's."""
        if any(gradient is None for gradient in gradients):
            raise ValueError(
                "A weight has no gradient: the loss does not depend on it through differentiable ops."
            )
        if any(isinstance(gradient, tf.IndexedSlices) for gradient in gradients):
            notice.record(idioms.EMBEDDING_GRADIENTS)
        gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
        if getattr(self, "clipnorm", 0) > 0 and gradients:
            notice.record(idioms.GRADIENT_CLIPPING)
            norm = tf.global_norm(gradients)
            gradients = [clip_norm(gradient, self.clipnorm, norm) for gradient in gradients]
        if getattr(self, "clipvalue", 0) > 0:
            gradients = [
                tf.clip_by_value(gradient, -self.clipvalue, self.clipvalue) for gradient in gradients
            ]
        return gradients

    def get_gradients(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        if tf.executing_eagerly_outside_functions():
            raise GraphOnlyError.about("`optimizer.get_gradients`", "use `tf.GradientTape`")
        return self._clipped(current.gradients(loss, params))

    def eager_updater(self, params: Sequence[Any]) -> Updater:
        raise GraphOnlyError.about(
            f"The optimizer {type(self).__name__}, with its own `get_updates` or `get_gradients`,",
            "port it to `tf.keras.optimizers.Optimizer`",
        )


class BuiltInOptimizer(Optimizer):
    """A subclass gives the rule for one weight. Its arguments come from the table of old defaults."""

    _arguments: ClassVar[dict[str, Any]]
    _plain_arguments: ClassVar[tuple[str, ...]] = ("epsilon", "nesterov", "amsgrad")
    _slot_count: ClassVar[int] = 1
    _saves_iterations: ClassVar[bool] = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if BuiltInOptimizer in cls.__bases__:
            cls._arguments = STANDALONE_OPTIMIZERS[cls.__name__]
            cls.__init__ = _constructor(cls.__name__)  # type: ignore[method-assign]

    def _configure(self, arguments: dict[str, Any], clipping: dict[str, Any]) -> None:
        Optimizer.__init__(self, **clipping)
        if arguments.get("epsilon", 0) is None:
            arguments["epsilon"] = current.epsilon()
        self.initial_decay = arguments.get("decay", 0)
        with current.name_scope(type(self).__name__):
            self.iterations = current.variable(0, "int64", "iterations")
            for name, value in arguments.items():
                setattr(
                    self, name, value if name in self._plain_arguments else current.variable(value, name=name)
                )

    def _new_slots(self, params: Sequence[Any]) -> list[list[Any]]:
        return [
            [current.zeros(param.shape, param.dtype.base_dtype) for param in params]
            for _ in range(self._slot_count)
        ]

    def _rule(self, rate: Any, step: Any) -> tuple[Callable[..., tuple[Any, ...]], list[tuple[Any, Any]]]:
        """A function from a gradient and its slots to the weight's change and the new slots.

        With it come the new values of any variables that all weights share. `step` counts from 1.
        """
        raise NotImplementedError

    def _updater(self, params: Sequence[Any]) -> Updater:
        # Each compiled model starts with empty slots, even if it shares the optimizer with another.
        with tf.init_scope():
            slots = self._new_slots(params)
        self.weights = [self.iterations] * self._saves_iterations + [
            slot for group in slots for slot in group
        ]

        def update(gradients: Sequence[Any]) -> list[Any]:
            done = tf.cast(self.iterations, current.floatx())
            rate = self.lr / (1 + self.decay * done) if self.initial_decay > 0 else self.lr
            rule, assignments = self._rule(tf.convert_to_tensor(rate), done + 1)
            for param, gradient, *own_slots in zip(params, gradients, *slots, strict=True):
                change, *new_slots = rule(gradient, *own_slots)
                moved = param + change
                assignments += [(param, param.constraint(moved) if param.constraint else moved)]
                assignments += zip(own_slots, new_slots, strict=False)
            # Nothing is written until everything has been read.
            with tf.control_dependencies([done, *(value for _, value in assignments)]):
                writes = [variable.assign(value, read_value=False) for variable, value in assignments]
                return [*writes, self.iterations.assign_add(1, read_value=False)]

        return update

    @legacy_get_updates_support
    def get_updates(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        gradients = self.get_gradients(loss, params)
        with current.name_scope(type(self).__name__):
            self.updates = self._updater(params)(gradients)
        return self.updates

    def eager_updater(self, params: Sequence[Any]) -> Updater:
        if any(
            getattr(type(self), name) is not getattr(BuiltInOptimizer, name)
            for name in ("get_updates", "get_gradients")
        ):
            return super().eager_updater(params)
        update = self._updater(params)
        return lambda gradients: update(self._clipped(gradients))

    def get_config(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self._arguments}
        read = {
            name: float(current.get_value(value)) for name, value in values.items() if tf.is_tensor(value)
        }
        return {**super().get_config(), **values, **read}


def _constructor(name: str) -> Callable[..., None]:
    Parameter = inspect.Parameter
    named = [
        Parameter(each, Parameter.POSITIONAL_OR_KEYWORD, default=value)
        for each, value in STANDALONE_OPTIMIZERS[name].items()
    ]
    signature = inspect.Signature(
        [
            Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
            *named,
            Parameter("kwargs", Parameter.VAR_KEYWORD),
        ]
    )

    def __init__(self: BuiltInOptimizer, *args: Any, **kwargs: Any) -> None:
        keras_usage.note_optimizer(name, args, kwargs)
        if "learning_rate" in kwargs:
            kwargs["lr"] = kwargs.pop("learning_rate")
        call = signature.bind(self, *args, **kwargs)
        call.apply_defaults()
        self._configure({each.name: call.arguments[each.name] for each in named}, call.arguments["kwargs"])

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{name}.__init__"
    return __init__
