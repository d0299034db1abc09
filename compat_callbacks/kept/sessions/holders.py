"""Finds the weights that objects hold, which graph collections and scopes used to list."""

import functools
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor, Variable
from .. import registry


def plain_variable(variable: Variable) -> tf.Variable:
    """Keras 3 wraps its weights."""
    return variable if isinstance(variable, tf.Variable) else variable.value


class SlotHolder:
    """Keeps variables beside each weight that it serves, and perhaps some of its own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.slots: dict[Any, list[tf.Variable]] = {}  # by the weight's `ref()`
        self.own: list[tuple[str, tf.Variable]] = []  # with their names in a checkpoint

    def first_values(self, weight: tf.Variable) -> list[Tensor]:
        raise NotImplementedError

    def slots_of(self, weight: Variable) -> list[tf.Variable]:
        weight = plain_variable(weight)
        if weight.ref() not in self.slots:
            name = f"{weight.name.partition(':')[0]}/{self.name}"
            with tf.init_scope():
                values = self.first_values(weight)
                self.slots[weight.ref()] = [
                    tf.Variable(value, trainable=False, name=name) for value in values
                ]
        return self.slots[weight.ref()]

    @property
    def variables(self) -> list[tf.Variable]:
        return [*(own for _, own in self.own), *(slot for slots in self.slots.values() for slot in slots)]


class Tally:
    """The sums behind a streaming metric."""

    def __init__(self) -> None:
        with tf.init_scope():
            self.variables = [tf.Variable(0.0, trainable=False, name=name) for name in ("total", "count")]


@registry.helper
class Once:
    """Makes something at its first call, outside any trace, and returns the same thing ever after.

    To drop it, make the thing before the step is defined.

    Example:

    ```python
    once = kept.Once()
    kernel = once(lambda: tf.Variable(tf.zeros([x.shape[1], 10])))  # inside a step
    ```
    """

    def __init__(self) -> None:
        self.made: list[Any] = []

    def __call__(self, make: Callable[[], Any]) -> Any:
        if not self.made:
            with tf.init_scope():
                self.made.append(make())
        return self.made[0]


@functools.cache
def _holder_kind(cls: Any) -> str:
    """Goes by names, so that no Keras has to be imported."""
    bases = {(base.__module__.partition(".")[0].removeprefix("tf_"), base.__name__) for base in cls.__mro__}
    if issubclass(cls, (tf.Variable, SlotHolder, Tally)) or ("keras", "Variable") in bases:
        return "leaf"
    if ("keras", "Layer") in bases:
        return "layer"
    if ("keras", "BaseOptimizer") in bases:
        return "optimizer"
    if issubclass(cls, (list, tuple, Mapping)):
        return "container"
    is_code = issubclass(cls, (type, types.ModuleType, types.FunctionType, types.MethodType))
    is_foreign = cls.__module__.partition(".")[0] in ("builtins", "numpy", "tensorflow", "keras", "tf_keras")
    return "" if is_code or is_foreign else "object"


def held_by(holders: Iterable[Any]) -> Iterator[Any]:
    """The variables, slot holders and tallies, each once, depth first."""
    seen, waiting = {}, list(holders)[::-1]
    while waiting:
        thing = waiting.pop()
        kind = _holder_kind(thing.__class__)
        if not kind or id(thing) in seen:
            continue
        seen[id(thing)] = thing
        if kind == "leaf":
            yield thing
        elif kind == "container":
            waiting += reversed(list(thing.values() if isinstance(thing, Mapping) else thing))
        elif kind == "layer":  # which does not list a `tf.Variable` among its weights
            public = (value for name, value in vars(thing).items() if not name.startswith("_"))
            waiting += reversed([*thing.weights, *public])
        elif kind == "optimizer":
            waiting += reversed(thing.variables)
        else:
            waiting += reversed(getattr(thing, "__dict__", {}).values())


def without_repeats(variables: Iterable[Variable]) -> list[Variable]:
    found: dict[int, Variable] = {}
    for variable in variables:
        found.setdefault(id(plain_variable(variable)), variable)
    return list(found.values())


@registry.helper
def weights_of(*holders: Any, trainable: bool = False) -> list[Variable]:
    """The variables that some objects hold, each once, in the order of the objects and of their attributes.

    To drop it, list the variables yourself, or hold them all in one `keras.Model` and use its `weights`.

    Args:
        holders: Variables, layers, cells, optimizers, moving averages, metrics, and any lists, tuples,
            dictionaries and objects that contain them.
        trainable: Whether to list only those that are trained.

    Example:

    ```python
    optimizer.minimize(loss, tape, var_list=kept.weights_of(generator, trainable=True))
    ```
    """
    groups = (
        thing.variables if isinstance(thing, (SlotHolder, Tally)) else [thing] for thing in held_by(holders)
    )
    found = without_repeats(variable for group in groups for variable in group)
    return [variable for variable in found if variable.trainable or not trainable]


@registry.helper
def by_name(weights: Iterable[Variable]) -> dict[str, Variable]:
    """The weights by their names. It raises for namesakes, which only a graph told apart by a number.

    To drop it, write the dictionary out.

    Args:
        weights: Variables that each have a name of their own.

    Example:

    ```python
    checkpoints = kept.Checkpoints.of(kept.by_name(kept.weights_of(model)))
    ```
    """
    found: dict[str, Variable] = {}
    for weight in weights:
        if found.setdefault(name := plain_variable(weight).name, weight) is not weight:
            raise ValueError(f"Two weights are named {name}. Give each a `name` of its own.")
    return found


@registry.helper
def penalties_of(*holders: Any) -> list[Tensor]:
    """The regularization losses of the weights that some objects hold: each weight's `regularizer` of it.

    To drop it, use the `losses` of Keras's layers, and add the penalties of other variables yourself.

    Args:
        holders: As for `weights_of`.

    Example:

    ```python
    loss += tf.add_n(kept.penalties_of(encoder, decoder))
    ```
    """
    weights = [weight for weight in weights_of(*holders) if getattr(weight, "regularizer", None)]
    penalties = [weight.regularizer(plain_variable(weight)) for weight in weights]
    return [penalty for penalty in penalties if penalty is not None]


@registry.helper
def reset(*holders: Any) -> None:
    """Set the streaming metrics that some objects hold to zero, as `tf.local_variables_initializer` did.

    To drop it, use Keras's metrics and their `reset_state`.

    Args:
        holders: As for `weights_of`.

    Example:

    ```python
    kept.reset(accuracy)
    ```
    """
    for variable in weights_of([thing for thing in held_by(holders) if isinstance(thing, Tally)]):
        variable.assign(0.0)
