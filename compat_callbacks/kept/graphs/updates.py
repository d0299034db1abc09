"""An optimizer's `get_updates` and `get_gradients`, in Keras 3."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor, Variable
from .. import registry
from .compiling import twin_of
from .functions import gradients
from .tensors import symbolic_result


@registry.helper
def get_updates(optimizer: Any, loss: Tensor, params: Sequence[Variable]) -> list[Tensor]:
    """`optimizer.get_updates`: one training step, for the `updates` of a `kept.function`. For Keras 3.

    To drop it, compute the loss under a `tf.GradientTape`, and call `optimizer.apply`.

    Args:
        optimizer: The optimizer. Each call of this starts its moments at 0.
        loss: A tensor that is computed from the model's.
        params: The weights to train.

    Example:

    ```python
    train = kept.function([model.input], [loss], kept.get_updates(adam, loss, model.trainable_weights))
    ```
    """
    twin, weights = twin_of(optimizer), list(params)
    twin.build(weights)

    def step(value: Tensor) -> Tensor:
        twin.apply(gradients(value, weights), weights)
        return value

    return [symbolic_result(step, [loss], like=loss)]


@registry.subclass_of("optimizers.Optimizer", "optimizers.legacy.Optimizer", is_saved=False)
class Optimizer:
    """The base of an optimizer of your own that has `get_updates` or `get_gradients`. For Keras 3.

    `get_updates` returns pairs of a variable and its new value, and gets None for the loss. To change one of
    Keras's optimizers, put this before it among the bases. To drop it, write `build` and `update_step`.

    Args:
        args: As for the next base.
        kwargs: As for the next base. `lr` is the rate, and `clipnorm` limits all gradients together.

    Example:

    ```python
    class SignSGD(kept.Optimizer):
        def get_updates(self, loss, params):
            return [(p, p - self.lr * tf.sign(g)) for p, g in zip(params, self.get_gradients(loss, params))]
    ```
    """

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        renamed = {"lr": "learning_rate", "clipnorm": "global_clipnorm"}
        kwargs = {renamed.get(name, name): value for name, value in kwargs.items()}
        if not args and not hasattr(self, "_old_defaults"):
            kwargs.setdefault("learning_rate", 0.01)
        super().__init__(*args, **kwargs)
        self.initial_decay = getattr(self, "decay", 0.0)
        self._own_count = None
        # Keras would wrap plain lists, to save what they hold.
        vars(self).update(_slots=[], _gradients=[])

    @property
    def lr(self: Any) -> Variable:
        return self.learning_rate

    @lr.setter
    def lr(self: Any, rate: Any) -> None:
        self.learning_rate = rate

    @property
    def iterations(self: Any) -> Variable:
        return self._iterations if self._own_count is None else self._own_count

    @iterations.setter
    def iterations(self: Any, count: Variable) -> None:
        self._own_count = count
        self._variables.append(count)

    def get_config(self: Any) -> dict[str, Any]:
        """Only the base of all optimizers is left out, whose settings the old one did not take."""
        if hasattr(self, "_old_defaults"):
            return super().get_config()  # type: ignore[misc]
        limits = {"clipnorm": self.global_clipnorm, "clipvalue": self.clipvalue}
        return {name: limit for name, limit in limits.items() if limit}

    def get_gradients(self: Any, loss: None, params: Sequence[Variable]) -> list[Tensor]:
        return [gradient for param in params for own, gradient in self._gradients if own is param]

    def build(self: Any, variables: Sequence[Variable]) -> None:
        if not hasattr(self, "get_updates"):
            super().build(variables)  # type: ignore[misc]
            return
        self._keras.optimizers.Optimizer.build(self, variables)
        with tf.init_scope():
            self._updates([tf.zeros_like(variable) for variable in variables], variables)
        self._variables += self._slots

    def _backend_update_step(self: Any, grads: Any, variables: Any, learning_rate: Tensor) -> None:
        if not hasattr(self, "get_updates"):
            changed = self.get_gradients(None, self._hold(grads, variables))
            super()._backend_update_step(changed, variables, learning_rate)  # type: ignore[misc]
            return
        for variable, value in self._updates(grads, variables):
            if variable is not self._iterations:  # Keras counts that one
                variable.assign(value)

    def _hold(self: Any, grads: Sequence[Tensor], variables: Sequence[Variable]) -> list[tf.Variable]:
        params = [variable.value for variable in variables]
        self._gradients[:] = zip(params, map(tf.convert_to_tensor, grads), strict=True)
        return params

    def _updates(self: Any, grads: Any, variables: Any) -> list[tuple[Variable, Tensor]]:
        """`get_updates` ran once, and made its moments then. So each later call gets those of the first."""
        made = iter(list(self._slots))

        def slot(create: Any, **options: Any) -> tf.Variable:
            if (variable := next(made, None)) is None:
                self._slots.append(variable := create(**{**options, "trainable": False}))
            return variable

        with tf.variable_creator_scope(slot):
            pairs = self.get_updates(loss=None, params=self._hold(grads, variables))
        return [(variable, tf.convert_to_tensor(value)) for variable, value in pairs]
