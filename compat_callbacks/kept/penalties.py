"""The terms that an old model added to its loss."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ..internals.shapes import Nested, Tensor
from . import registry


@registry.subclass_of("regularizers.Regularizer")
class SummedOverBatch:
    """An activity regularizer that is summed over the batch, as in standalone Keras. Today's is averaged.

    To drop it, pass the regularizer itself, with its factors multiplied by the batch size.

    Args:
        regularizer: A regularizer, or its name.

    Example:

    ```python
    keras.layers.Dense(8, activity_regularizer=kept.SummedOverBatch(keras.regularizers.L1(1e-5)))
    ```
    """

    def __init__(self: Any, regularizer: Any) -> None:
        self.regularizer = self._keras.regularizers.get(regularizer)

    def __call__(self, outputs: Tensor) -> Tensor:
        penalty = tf.convert_to_tensor(self.regularizer(outputs))
        # Keras divides by it afterwards.
        return penalty * tf.cast(tf.shape(outputs)[0], penalty.dtype)

    def get_config(self: Any) -> dict[str, Any]:
        return {"regularizer": self._keras.regularizers.serialize(self.regularizer)}


@registry.subclass_of("layers.ActivityRegularization")
class ActivityRegularization:
    """`ActivityRegularization` that is summed over the batch, as in standalone Keras.

    To drop it, use Keras's layer, with its factors multiplied by the batch size. The arguments are those of
    Keras's layer.

    Example:

    ```python
    kept.ActivityRegularization(l1=1e-5)
    ```
    """

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        summed = registry.part("SummedOverBatch", self._keras.__name__)
        self.activity_regularizer = summed(self.activity_regularizer)


@registry.subclass_of("layers.Layer")
class AddedTerms:
    """Passes its first input on, and adds the others to the loss, as `model.add_loss` did.

    Keras 3 has no such method, and keeps only the layers that lead to an output. To drop it, call
    `self.add_loss` in a layer of your own.

    Args:
        metric_names: The last inputs are no losses. Their means are logged under these names, as by
            `model.add_metric`.
        kwargs: As for any layer.

    Example:

    ```python
    model = keras.Model(images, kept.AddedTerms()([decoded, divergence]))
    ```
    """

    def __init__(self: Any, metric_names: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.means = [self._keras.metrics.Mean(name=name) for name in metric_names]
        self.supports_masking = True

    def call(self: Any, inputs: list[Tensor]) -> Tensor:
        first_metric = len(inputs) - len(self.means)
        for term in inputs[1:first_metric]:
            # Keras 3 would sum a term that has a value for each sample.
            self.add_loss(tf.reduce_mean(term))
        for mean, values in zip(self.means, inputs[first_metric:], strict=True):
            mean.update_state(values)
        return inputs[0]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0]

    def compute_mask(self, inputs: list[Tensor], mask: Nested = None) -> Tensor:
        return mask[0] if mask else None

    def get_config(self: Any) -> dict[str, Any]:
        return {**super().get_config(), "metric_names": [mean.name for mean in self.means]}  # type: ignore[misc]


_MODEL_DOCSTRING = """A {kind} model whose loss includes the penalties of frozen weights, as in Keras 2.

    Keras 3 leaves them out. To drop it, use `keras.{own}`: the loss is then lower by a constant, and
    the weights move as before. The arguments are those of Keras's class.

    Example:

    ```python
    model = kept.{name}({arguments})
    ```
    """


class _PenalizingFrozenWeights:
    def _get_regularization_losses(self: Any) -> list[Tensor]:
        return [weight.regularizer(weight) for weight in self.weights if weight.regularizer is not None]


@registry.subclass_of("Sequential")
class Sequential(_PenalizingFrozenWeights):
    __doc__ = _MODEL_DOCSTRING.format(
        kind="sequential",
        name="Sequential",
        own="Sequential",
        arguments="[frozen_base, keras.layers.Dense(1)]",
    )


@registry.subclass_of("src.models.functional.Functional", "Model")
class Functional(_PenalizingFrozenWeights):
    __doc__ = _MODEL_DOCSTRING.format(
        kind="functional", name="Functional", own="Model", arguments="inputs, outputs"
    )
