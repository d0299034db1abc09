"""Optimizers that take standalone Keras's steps.

In Keras 2 they derive from `optimizers.legacy`, which has the formulas. In Keras 3 they bring their own.
"""

import inspect
from collections.abc import Sequence
from typing import Any, ClassVar

import tensorflow as tf

from ..internals.shapes import Tensor, Variable
from ..old_apis.defaults import OPTIMIZER_DEFAULTS
from . import registry

_DOCSTRING = """`{name}` with the steps and defaults of Keras 2.2.4.

    {difference}It takes `decay=`, with a rate that callbacks can still set, and `global_clipnorm=`
    together with `clipvalue=`. It treats an `Embedding`'s gradient as dense, so all rows move at each step.
    With `lazy=True` only the batch's rows move, as with tf.keras's `SGD`, `Adadelta`, `Adamax` and `Nadam`,
    and its `RMSprop` with momentum. With `as_in_keras_2_11=True`, for Keras 3 only, it has today's formula
    and still adds up the gradients of an `Embedding`'s row before it squares them.

    To drop it, use Keras's `{name}`, with `InverseTimeDecay(rate, 1, decay)` for any decay, and tune the
    rate again. The other arguments are those of Keras's class.

    Example:

    ```python
    model.compile(kept.{name}(learning_rate=0.01), "mse")
    ```
    """
_EPSILON_OUTSIDE = "It adds epsilon to the square root, where today's adds it under the root.\n    "
_SLOW_WARM_UP = "Its momentum warms up at the pace of `schedule_decay=`, 250 times slower than today's.\n    "


def _limited(
    gradients: Sequence[Tensor],
    joint_norm: float | None,
    own_norm: float | None,
    value: float | None,
    stay_sparse: bool,
) -> list[Tensor]:
    """The norm was limited first, and a sparse gradient's values before they were added."""
    if joint_norm:
        norm = tf.linalg.global_norm([tf.convert_to_tensor(each) for each in gradients if each is not None])
        gradients = tf.clip_by_global_norm(gradients, joint_norm, norm)[0]

    def limited(gradient: Tensor) -> Tensor:
        gradient = tf.clip_by_norm(gradient, own_norm) if own_norm else gradient
        gradient = tf.clip_by_value(gradient, -value, value) if value else gradient
        return gradient if stay_sparse else tf.convert_to_tensor(gradient)

    return [None if gradient is None else limited(gradient) for gradient in gradients]


class _OldSteps:
    _old_defaults: ClassVar[dict[str, object]] = {}
    # The lists of the slots in which a lazy step changes only the batch's rows.
    _lazy_slots: tuple[str, ...] = ()

    def __init__(
        self: Any,
        *args: Any,
        decay: float = 0.0,
        lazy: bool = False,
        as_in_keras_2_11: bool = False,
        **kwargs: Any,
    ) -> None:
        positional = list(inspect.signature(super().__init__).parameters)[: len(args)]
        defaults = {name: value for name, value in self._old_defaults.items() if name not in positional}
        arguments = {**defaults, **kwargs}
        if not self._is_keras_3:
            if as_in_keras_2_11:
                raise ValueError("`as_in_keras_2_11` is for Keras 3. In Keras 2, use its own optimizer.")
            super().__init__(*args, **arguments, **({"decay": decay} if decay else {}))
            self.lazy = lazy
            return
        value_limit = arguments.pop("clipvalue", None)
        super().__init__(*args, **arguments)
        self.lazy = lazy
        self.as_in_keras_2_11 = as_in_keras_2_11
        self.decay = float(decay)
        self.value_limit = value_limit

    def get_config(self: Any) -> dict[str, Any]:
        own = {"decay": self.decay, "clipvalue": self.value_limit} if self._is_keras_3 else {}
        if self._is_keras_3 and self.as_in_keras_2_11:
            own["as_in_keras_2_11"] = True
        return {**super().get_config(), **own, **({"lazy": True} if self.lazy else {})}  # type: ignore[misc]

    @registry.keras_2_only
    def _transform_gradients(self: Any, pairs: Any) -> Any:
        gradients, variables = zip(*pairs, strict=True)
        limited = _limited(gradients, self.global_clipnorm, self.clipnorm, self.clipvalue, self.lazy)
        return list(zip(limited, variables, strict=True))

    def _clip_gradients(self: Any, gradients: list[Tensor]) -> list[Tensor]:
        return _limited(gradients, self.global_clipnorm, self.clipnorm, self.value_limit, self.lazy)

    def update_step(self: Any, gradient: Tensor, variable: Variable, learning_rate: Tensor) -> None:
        held = (
            self._held_by_lazy_step(variable) if self.lazy and isinstance(gradient, tf.IndexedSlices) else []
        )
        before = [tf.identity(tf.convert_to_tensor(each)) for each in held]
        steps = tf.cast(self.iterations, variable.dtype)
        rate = tf.cast(learning_rate, variable.dtype) / (1 + self.decay * steps)
        step = super().update_step if self.as_in_keras_2_11 else self._step  # type: ignore[misc]
        step(tf.cast(tf.convert_to_tensor(gradient), variable.dtype), variable, rate)
        for each, value in zip(held, before, strict=True):
            moved = tf.gather(tf.convert_to_tensor(each), gradient.indices)
            self.assign(each, tf.tensor_scatter_nd_update(value, gradient.indices[:, None], moved))

    def _held_by_lazy_step(self: Any, variable: Variable) -> list[Variable]:
        index = self._get_variable_index(variable)
        slots = [own[index] for name in self._lazy_slots if (own := getattr(self, name, None))]
        return [variable, *(slot for slot in slots if slot is not None)]

    def _step(self, gradient: Tensor, variable: Variable, rate: Tensor) -> None:
        super().update_step(gradient, variable, rate)  # type: ignore[misc]


@registry.subclass_of("optimizers.SGD", "optimizers.legacy.SGD")
class SGD(_OldSteps):
    __doc__ = _DOCSTRING.format(name="SGD", difference="")
    _lazy_slots = ("momentums",)


@registry.subclass_of("optimizers.Adam", "optimizers.legacy.Adam")
class Adam(_OldSteps):
    __doc__ = _DOCSTRING.format(name="Adam", difference="")


@registry.subclass_of("optimizers.Adamax", "optimizers.legacy.Adamax")
class Adamax(_OldSteps):
    __doc__ = _DOCSTRING.format(name="Adamax", difference="")
    _old_defaults = OPTIMIZER_DEFAULTS["Adamax"]
    _lazy_slots = ("_m", "_u")


@registry.subclass_of("optimizers.Adadelta", "optimizers.legacy.Adadelta")
class Adadelta(_OldSteps):
    __doc__ = _DOCSTRING.format(name="Adadelta", difference="")
    _old_defaults = OPTIMIZER_DEFAULTS["Adadelta"]
    _lazy_slots = ("_accumulated_grads", "_accumulated_delta_vars")


@registry.subclass_of("optimizers.Adagrad", "optimizers.legacy.Adagrad")
class Adagrad(_OldSteps):
    __doc__ = _DOCSTRING.format(name="Adagrad", difference=_EPSILON_OUTSIDE)
    _old_defaults = OPTIMIZER_DEFAULTS["Adagrad"]

    def _step(self: Any, gradient: Tensor, variable: Variable, rate: Tensor) -> None:
        squares = self._accumulators[self._get_variable_index(variable)]
        self.assign_add(squares, gradient * gradient)
        self.assign_sub(variable, rate * gradient / (tf.sqrt(squares) + self.epsilon))


@registry.subclass_of("optimizers.RMSprop", "optimizers.legacy.RMSprop")
class RMSprop(_OldSteps):
    __doc__ = _DOCSTRING.format(name="RMSprop", difference=_EPSILON_OUTSIDE)
    _lazy_slots = ("_velocities", "_momentums", "_average_gradients")

    def _step(self: Any, gradient: Tensor, variable: Variable, rate: Tensor) -> None:
        if self.momentum:  # only tf.keras had it, and then with today's formula
            self._keras.optimizers.RMSprop.update_step(self, gradient, variable, rate)
            return
        index = self._get_variable_index(variable)
        squares = self._velocities[index]
        self.assign(squares, self.rho * squares + (1 - self.rho) * gradient * gradient)
        if self.centered:
            mean = self._average_gradients[index]
            self.assign(mean, self.rho * mean + (1 - self.rho) * gradient)
            squares = squares - mean * mean
        self.assign_sub(variable, rate * gradient / (tf.sqrt(squares) + self.epsilon))


@registry.subclass_of("optimizers.Nadam", "optimizers.legacy.Nadam")
class Nadam(_OldSteps):
    __doc__ = _DOCSTRING.format(name="Nadam", difference=_SLOW_WARM_UP)
    _old_defaults = OPTIMIZER_DEFAULTS["Nadam"]

    def __init__(self: Any, *args: Any, schedule_decay: float = 0.004, **kwargs: Any) -> None:
        if not self._is_keras_3:
            # Keras 2 saves the pace as `decay`.
            super().__init__(*args, schedule_decay=kwargs.pop("decay", schedule_decay), **kwargs)
            return
        super().__init__(*args, **kwargs)
        self.schedule_decay = schedule_decay

    def get_config(self: Any) -> dict[str, Any]:
        return {
            **super().get_config(),
            **({"schedule_decay": self.schedule_decay} if self._is_keras_3 else {}),
        }

    def _momentum_at(self: Any, step: Tensor) -> Tensor:
        return self.beta_1 * (1 - 0.5 * 0.96 ** (step * self.schedule_decay))

    def _backend_update_step(self: Any, *args: Any) -> None:
        if self.as_in_keras_2_11:
            super()._backend_update_step(*args)  # type: ignore[misc]
            return
        product = self._u_product
        self.assign(product, product * self._momentum_at(tf.cast(self.iterations + 1, product.dtype)))
        # Keras's Nadam would multiply the product again, by its own momentum.
        self._keras.optimizers.Optimizer._backend_update_step(self, *args)

    def _step(self: Any, gradient: Tensor, variable: Variable, rate: Tensor) -> None:
        step = tf.cast(self.iterations + 1, variable.dtype)
        now, following = self._momentum_at(step), self._momentum_at(step + 1)
        product = tf.cast(self._u_product, variable.dtype)
        index = self._get_variable_index(variable)
        mean, squares = self._momentums[index], self._velocities[index]
        self.assign(mean, self.beta_1 * mean + (1 - self.beta_1) * gradient)
        self.assign(squares, self.beta_2 * squares + (1 - self.beta_2) * gradient * gradient)
        direction = (1 - now) * gradient / (1 - product) + following * mean / (1 - product * following)
        self.assign_sub(
            variable, rate * direction / (tf.sqrt(squares / (1 - self.beta_2**step)) + self.epsilon)
        )
