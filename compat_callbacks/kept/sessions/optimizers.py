"""The optimizers of `tf.train`, with their arguments, on the kernels that they used."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor, Variable
from .. import registry
from .holders import SlotHolder, plain_variable


def _summed_rows(gradient: tf.IndexedSlices) -> tuple[Tensor, Tensor]:
    rows, places = tf.unique(gradient.indices)
    return rows, tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))


class SessionOptimizer(SlotHolder):
    """`kernel` ends the name of a `ResourceApply` op. `starts` and `numbers` go by that op's arguments."""

    def __init__(
        self, learning_rate: Any, name: str, kernel: str, starts: dict[str, float], **numbers: Any
    ) -> None:
        super().__init__(name)
        self.learning_rate, self.kernel, self.starts, self.numbers = learning_rate, kernel, starts, numbers
        self.as_given: dict[str, Any] = {}

    def at_rate(self, rate: Any) -> "SessionOptimizer":
        """Use a rate that the current step was fed or has worked out."""
        self.learning_rate = rate
        return self

    def minimize(
        self,
        loss: Tensor,
        tape: tf.GradientTape,
        var_list: Sequence[Variable] | None = None,
        global_step: Variable = None,
    ) -> None:
        self.apply_gradients(self.compute_gradients(loss, tape, var_list), global_step)

    def compute_gradients(
        self, loss: Tensor, tape: tf.GradientTape, var_list: Sequence[Variable] | None = None
    ) -> list[tuple[Tensor, Variable]]:
        """Pairs of a gradient and its variable: by default, of each trainable one that the loss uses."""
        watched = [variable for variable in tape.watched_variables() if variable.trainable]
        variables = watched if var_list is None else tf.nest.flatten(var_list)
        pairs = zip(tape.gradient(loss, list(map(plain_variable, variables))), variables, strict=True)
        return [pair for pair in pairs if pair[0] is not None or var_list is not None]

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Tensor, Variable]], global_step: Variable = None
    ) -> None:
        pairs = [
            (gradient, plain_variable(weight)) for gradient, weight in grads_and_vars if gradient is not None
        ]
        if not pairs:
            raise ValueError("No variable has a gradient. Was the loss computed inside the tape's block?")
        if self.learning_rate is None:
            raise ValueError(f"{type(self).__name__} has no rate. Pass `learning_rate`, or call `at_rate`.")
        rate = self.learning_rate() if callable(self.learning_rate) else self.learning_rate
        updates = []
        for gradient, weight in pairs:
            slots = {name: slot.handle for name, slot in zip(self.starts, self.slots_of(weight), strict=True)}
            numbers = {
                name: tf.cast(value, weight.dtype) for name, value in {"lr": rate, **self.numbers}.items()
            }
            updates.append(self.update(gradient, weight, **slots, **numbers, **self.as_given))
        # A step that finds its data at an end must count nothing.
        with tf.control_dependencies(updates):
            self.finish()
            if global_step is not None:
                global_step.assign_add(1)

    def first_values(self, weight: tf.Variable) -> list[Tensor]:
        return [tf.fill(weight.shape, tf.constant(start, weight.dtype)) for start in self.starts.values()]

    def update(self, gradient: Tensor, weight: tf.Variable, **inputs: Any) -> Any:
        if not isinstance(gradient, tf.IndexedSlices):
            return getattr(tf.raw_ops, f"ResourceApply{self.kernel}")(
                var=weight.handle, grad=gradient, **inputs
            )
        rows, sums = _summed_rows(gradient)
        kernel = getattr(tf.raw_ops, f"ResourceSparseApply{self.kernel}")
        return kernel(var=weight.handle, grad=sums, indices=rows, **inputs)

    def finish(self) -> None:
        """Runs after the updates of one call."""


@registry.helper
class GradientDescentOptimizer(SessionOptimizer):
    """Plain gradient descent, with the methods of `tf.train`'s optimizers.

    To drop it, use `keras.optimizers.SGD`.

    Example:

    ```python
    optimizer = kept.GradientDescentOptimizer(0.01)
    ```
    """

    def __init__(
        self, learning_rate: Any = None, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(learning_rate, name, "GradientDescent", {})

    def update(self, gradient: Tensor, weight: tf.Variable, **inputs: Any) -> Any:
        if isinstance(gradient, tf.IndexedSlices):
            change = gradient.values * inputs["lr"]
            return tf.raw_ops.ResourceScatterSub(
                resource=weight.handle, indices=gradient.indices, updates=change
            )
        return tf.raw_ops.ResourceApplyGradientDescent(var=weight.handle, alpha=inputs["lr"], delta=gradient)


@registry.helper
class MomentumOptimizer(SessionOptimizer):
    """Momentum that sums gradients, not steps, and moves only the rows of an embedding that were used.

    To drop it, use `keras.optimizers.SGD`, which differs once the rate changes.

    Example:

    ```python
    optimizer = kept.MomentumOptimizer(0.01, 0.9)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        momentum: Any = None,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        if momentum is None:
            raise TypeError("MomentumOptimizer needs `momentum`.")
        super().__init__(learning_rate, name, "Momentum", {"accum": 0.0}, momentum=momentum)
        self.as_given = {"use_nesterov": use_nesterov}


@registry.helper
class AdamOptimizer(SessionOptimizer):
    """Adam with `tf.train`'s epsilon, which may serve several lists of variables.

    To drop it, use a `keras.optimizers.Adam(epsilon=1e-8)` for each list.

    Example:

    ```python
    optimizer = kept.AdamOptimizer(0.001)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(
            learning_rate, name, "Adam", {"m": 0.0, "v": 0.0}, beta1=beta1, beta2=beta2, epsilon=epsilon
        )

    def first_values(self, weight: tf.Variable) -> list[Tensor]:
        if not self.own:
            scope = tf.get_current_name_scope()
            for beta in ("beta1", "beta2"):
                power = tf.Variable(
                    tf.cast(self.numbers[beta], tf.float32), trainable=False, name=f"{beta}_power"
                )
                self.own.append((f"{scope}/{beta}_power".lstrip("/"), power))
        return super().first_values(weight)

    def update(self, gradient: Tensor, weight: tf.Variable, **inputs: Any) -> Any:
        first, second = (tf.cast(power, weight.dtype) for _, power in self.own)
        if not isinstance(gradient, tf.IndexedSlices):
            return super().update(gradient, weight, beta1_power=first, beta2_power=second, **inputs)
        # All rows move, used or not. The averages fade even in a step that finds its data at an end.
        rows, sums = _summed_rows(gradient)
        mean, square = self.slots_of(weight)
        for slot, beta, values in ((mean, inputs["beta1"], sums), (square, inputs["beta2"], sums * sums)):
            slot.assign(slot * beta)
            slot.scatter_add(tf.IndexedSlices(values * (1 - beta), rows))
        rate = inputs["lr"] * tf.sqrt(1 - second) / (1 - first)
        return weight.assign_sub(rate * mean / (tf.sqrt(square) + inputs["epsilon"]), read_value=False)

    def finish(self) -> None:
        for (_, power), beta in zip(self.own, ("beta1", "beta2"), strict=True):
            power.assign(power * tf.cast(self.numbers[beta], tf.float32))


@registry.helper
class RMSPropOptimizer(SessionOptimizer):
    """RMSProp whose mean square starts at one.

    To drop it, use `keras.optimizers.RMSprop`, whose first steps are larger.

    Example:

    ```python
    optimizer = kept.RMSPropOptimizer(0.001)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        kernel = "CenteredRMSProp" if centered else "RMSProp"
        starts = {"ms": 1.0, "mg": 0.0, "mom": 0.0} if centered else {"ms": 1.0, "mom": 0.0}
        super().__init__(learning_rate, name, kernel, starts, rho=decay, momentum=momentum, epsilon=epsilon)


@registry.helper
class AdagradOptimizer(SessionOptimizer):
    """Adagrad without an epsilon.

    To drop it, use `keras.optimizers.Adagrad(epsilon=0)`.

    Example:

    ```python
    optimizer = kept.AdagradOptimizer(0.1)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        super().__init__(learning_rate, name, "Adagrad", {"accum": initial_accumulator_value})


@registry.helper
class AdadeltaOptimizer(SessionOptimizer):
    """Adadelta with `tf.train`'s epsilon.

    To drop it, use `keras.optimizers.Adadelta(epsilon=1e-8)`.

    Example:

    ```python
    optimizer = kept.AdadeltaOptimizer(1.0)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        starts = {"accum": 0.0, "accum_update": 0.0}
        super().__init__(learning_rate, name, "Adadelta", starts, rho=rho, epsilon=epsilon)


@registry.helper
class FtrlOptimizer(SessionOptimizer):
    """FTRL that changes only the rows of an embedding that were used.

    To drop it, use `keras.optimizers.Ftrl`.

    Example:

    ```python
    optimizer = kept.FtrlOptimizer(0.1, l1_regularization_strength=0.01)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        learning_rate_power: Any = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: None = None,
        linear_name: None = None,
        l2_shrinkage_regularization_strength: Any = 0.0,
    ) -> None:
        starts = {"accum": initial_accumulator_value, "linear": 0.0}
        super().__init__(learning_rate, name, "FtrlV2", starts, lr_power=learning_rate_power)
        self.numbers.update(l1=l1_regularization_strength, l2=l2_regularization_strength)
        self.numbers.update(l2_shrinkage=l2_shrinkage_regularization_strength)


@registry.helper
class ProximalGradientDescentOptimizer(SessionOptimizer):
    """Gradient descent that shrinks the weights after each step.

    To drop it, use `keras.optimizers.SGD` and regularizers, which leave no weight at exactly zero.

    Example:

    ```python
    optimizer = kept.ProximalGradientDescentOptimizer(0.1, l1_regularization_strength=0.01)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(learning_rate, name, "ProximalGradientDescent", {})
        self.numbers.update(l1=l1_regularization_strength, l2=l2_regularization_strength)

    def update(self, gradient: Tensor, weight: tf.Variable, **inputs: Any) -> Any:
        inputs["alpha"] = inputs.pop("lr")
        if isinstance(gradient, tf.IndexedSlices):
            return super().update(gradient, weight, **inputs)
        return tf.raw_ops.ResourceApplyProximalGradientDescent(var=weight.handle, delta=gradient, **inputs)


@registry.helper
class ProximalAdagradOptimizer(SessionOptimizer):
    """Adagrad that shrinks the weights after each step.

    To drop it, use `keras.optimizers.Adagrad` and regularizers, which leave no weight at exactly zero.

    Example:

    ```python
    optimizer = kept.ProximalAdagradOptimizer(0.1, l1_regularization_strength=0.01)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        super().__init__(learning_rate, name, "ProximalAdagrad", {"accum": initial_accumulator_value})
        self.numbers.update(l1=l1_regularization_strength, l2=l2_regularization_strength)


@registry.helper
class AdagradDAOptimizer(SessionOptimizer):
    """Adagrad with dual averaging.

    To drop it, use `keras.optimizers.Ftrl`, which is its nearest relative.

    Example:

    ```python
    optimizer = kept.AdagradDAOptimizer(0.1, global_step)
    ```
    """

    def __init__(
        self,
        learning_rate: Any = None,
        global_step: Variable = None,
        initial_gradient_squared_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "AdagradDA",
    ) -> None:
        if global_step is None:
            raise TypeError("AdagradDAOptimizer needs `global_step`.")
        squares = initial_gradient_squared_accumulator_value
        starts = {"gradient_accumulator": 0.0, "gradient_squared_accumulator": squares}
        super().__init__(learning_rate, name, "AdagradDA", starts)
        self.numbers.update(l1=l1_regularization_strength, l2=l2_regularization_strength)
        self.global_step = global_step

    def update(self, gradient: Tensor, weight: tf.Variable, **inputs: Any) -> Any:
        return super().update(gradient, weight, global_step=tf.cast(self.global_step, tf.int64) + 1, **inputs)
