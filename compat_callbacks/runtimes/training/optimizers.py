"""Where each family of optimizers keeps its learning rate and its state."""

from typing import Any

from ...internals.private import is_keras
from ...internals.shapes import Model, Optimizer, Variable
from ..base import Runtime
from .variables import distinct_variables, is_variable


def learning_rate_variable(runtime: Runtime) -> Variable:
    """Raises ValueError if the rate is not held in a variable."""
    outer = getattr(runtime.model, "optimizer", None)
    if outer is None:
        raise ValueError("Cannot set the learning rate: the model has no optimizer. Compile it first.")
    optimizer = _unwrapped(outer)[-1]
    rate = _declared_rate(optimizer)
    if not is_variable(rate):
        raise ValueError(
            f"Cannot set the learning rate of {type(optimizer).__name__}: expected a Keras optimizer that "
            f"was created with a number as its learning rate, but the rate is {rate!r}."
        )
    return rate


def plain_learning_rate(runtime: Runtime) -> float | None:
    """None for a schedule, or for a model without an optimizer."""
    outer = getattr(runtime.model, "optimizer", None)
    rate = None if outer is None else _declared_rate(_unwrapped(outer)[-1])
    if is_variable(rate):
        return float(runtime.read([rate])[0])
    return rate if isinstance(rate, float) else None


def optimizers_of(model: Model) -> list[Optimizer]:
    """A model with its own `train_step` may hold more than the compiled one."""
    held = [value for _, value in sorted(vars(model).items())]
    held += [item for value in held if isinstance(value, list | tuple) for item in value]
    kinds = ("Optimizer", "OptimizerV2", "BaseLossScaleOptimizer")
    found = [getattr(model, "optimizer", None), *(v for v in held if any(is_keras(v, k) for k in kinds))]
    return list({id(optimizer): optimizer for optimizer in found if optimizer is not None}.values())


def optimizer_name(optimizer: Optimizer) -> str:
    return type(_unwrapped(optimizer)[-1]).__name__


def optimizer_variables(optimizer: Optimizer) -> list[Variable]:
    """Step count, slots, hyperparameters and loss scale, in an order that each process repeats."""
    found = [getattr(optimizer, "iterations", None)]
    for part in _unwrapped(optimizer):
        if _wraps_tf_train(part):
            continue
        listed = part.variables if hasattr(part, "variables") else part.weights
        loss_scale = getattr(getattr(part, "_loss_scale", None), "_weights", {})
        found += [
            *(listed if isinstance(listed, list) else listed()),
            _declared_rate(part),
            *(value for _, value in sorted(vars(part).get("_hyper", {}).items())),
            *(value for _, value in sorted(loss_scale.items(), key=lambda item: item[0][0])),
        ]
    return distinct_variables(found)


def build_optimizer(model: Model) -> None:
    optimizer, variables = model.optimizer, model.trainable_variables
    if hasattr(optimizer, "_create_all_weights"):
        optimizer._create_all_weights(variables)
    elif not getattr(optimizer, "built", False):
        _unwrapped(optimizer)[0 if hasattr(optimizer, "built") else -1].build(variables)


def _unwrapped(optimizer: Optimizer) -> list[Optimizer]:
    """The optimizer, and then those inside it: a loss scaler's, or a `tf.compat.v1.train` one."""
    inner = getattr(optimizer, "optimizer" if _wraps_tf_train(optimizer) else "inner_optimizer", None)
    return [optimizer] if inner is None else [optimizer, *_unwrapped(inner)]


def _wraps_tf_train(optimizer: Optimizer) -> bool:
    # Every Keras 3 optimizer has a base class of this name too.
    return is_keras(optimizer, "TFOptimizer") and hasattr(optimizer, "optimizer")


def _declared_rate(optimizer: Optimizer) -> Any:
    attributes = vars(optimizer)
    if "_hyper" in attributes:
        # A legacy optimizer turns its numbers into variables on first use.
        optimizer._create_hypers()
        return attributes["_hyper"].get("learning_rate")
    names = ("_learning_rate", "_lr", "learning_rate", "lr")
    return next((attributes[name] for name in names if name in attributes), None)
