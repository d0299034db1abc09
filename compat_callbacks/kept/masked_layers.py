"""Layers that treated padding differently."""

import functools
from typing import Any

import tensorflow as tf

from ..internals.shapes import Nested, Tensor
from . import registry

_PAIRWISE = {
    "add": tf.add,
    "average": tf.add,
    "subtract": tf.subtract,
    "multiply": tf.multiply,
    "maximum": tf.maximum,
    "minimum": tf.minimum,
}


_RECURRENT_DOCSTRING = """`{name}` that passes its mask on to the next layer and to the loss.

    Keras 3.16's own drops it, so that what follows reads the padding. To drop it, use Keras's layer where no
    mask arrives, where it returns no sequence, or with a Keras that passes masks on. The arguments and their
    defaults are those of Keras's layer.

    Example:

    ```python
    kept.{name}({arguments}, return_sequences=True)
    ```
    """


class _Recurrent:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = True
        if self._drops_by_gate():
            self.use_cudnn = False  # Keras fails as it tries that with several masks

    def _drops_by_gate(self: Any) -> bool:
        is_gated = isinstance(self, self._keras.layers.LSTM | self._keras.layers.GRU)
        return bool(self._is_keras_3 and is_gated and self.dropout and self.cell.implementation == 1)

    def get_config(self: Any) -> dict[str, Any]:
        # Keras 3 takes these, but does not save them.
        own = {"implementation": 1} if self._drops_by_gate() else {}
        if self._is_keras_3 and getattr(self, "use_cudnn", None) is False:
            own["use_cudnn"] = False
        return {**super().get_config(), **own}  # type: ignore[misc]


@registry.subclass_of("layers.GRU")
class GRU(_Recurrent):
    __doc__ = _RECURRENT_DOCSTRING.format(name="GRU", arguments="8")


@registry.subclass_of("layers.LSTM")
class LSTM(_Recurrent):
    __doc__ = _RECURRENT_DOCSTRING.format(name="LSTM", arguments="8")


@registry.subclass_of("layers.SimpleRNN")
class SimpleRNN(_Recurrent):
    __doc__ = _RECURRENT_DOCSTRING.format(name="SimpleRNN", arguments="8")


@registry.subclass_of("layers.ConvLSTM2D")
class ConvLSTM2D(_Recurrent):
    __doc__ = _RECURRENT_DOCSTRING.format(name="ConvLSTM2D", arguments="8, 3")


@registry.subclass_of("layers.Bidirectional")
class Bidirectional:
    """`Bidirectional` that repeats its last output at masked steps, as standalone Keras did.

    Today's gives zeros there, which matters to any later layer that ignores the mask, such as pooling. Keras
    3.16's also drops the mask. To drop it, use Keras's layer, and train again if it returns padded sequences.

    Args:
        args: As for Keras's layer.
        zero_output_for_mask: Give zeros at masked steps, as tf.keras 1.15 did.
        kwargs: As for Keras's layer.

    Example:

    ```python
    kept.Bidirectional(kept.LSTM(8, return_sequences=True))
    ```
    """

    def __init__(self: Any, *args: Any, zero_output_for_mask: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = True
        self.zero_output_for_mask = zero_output_for_mask
        if not zero_output_for_mask:
            self.forward_layer.zero_output_for_mask = self.backward_layer.zero_output_for_mask = False

    def compute_mask(self: Any, inputs: Nested, mask: Nested = None) -> Nested:
        if not self._is_keras_3:
            return super().compute_mask(inputs, mask)  # type: ignore[misc]
        # Keras 3's fails with `return_state`. Outputs beyond this list get no mask.
        return [tf.nest.flatten(mask)[0] if self.return_sequences else None] * (1 if self.merge_mode else 2)

    def get_config(self: Any) -> dict[str, Any]:
        return {**super().get_config(), "zero_output_for_mask": self.zero_output_for_mask}  # type: ignore[misc]


@registry.subclass_of("layers.TimeDistributed")
class TimeDistributed:
    """`TimeDistributed` that calls its layer once, on all steps together, as Keras 2 did.

    Keras 3 calls it for each step, so that batch normalization inside it sees other statistics, and 3.16
    drops the mask. To drop it, use Keras's layer, which predicts the same without masks.
    The arguments are those of Keras's layer.

    Example:

    ```python
    kept.TimeDistributed(keras.layers.BatchNormalization())
    ```
    """

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = True

    def call(self: Any, inputs: Tensor, training: Any = None, mask: Tensor = None) -> Tensor:
        if not self._is_keras_3:
            return super().call(inputs, training=training, mask=mask)  # type: ignore[misc]
        ops = self._keras.ops
        batch, steps = ops.shape(inputs)[:2]
        joined = ops.reshape(inputs, (-1, *ops.shape(inputs)[2:]))
        if mask is not None and len(mask.shape) > 2:
            joined._keras_mask = ops.reshape(mask, (-1, *ops.shape(mask)[2:]))
        outputs = self.layer(joined, training=training)
        return ops.reshape(outputs, (batch, steps, *ops.shape(outputs)[1:]))

    def compute_mask(self: Any, inputs: Tensor, mask: Tensor = None) -> Tensor:
        if not self._is_keras_3:
            return super().compute_mask(inputs, mask)  # type: ignore[misc]
        ops = self._keras.ops
        inner = self.layer
        while getattr(inner, "layers", None):
            (inner,) = inner.layers[-1:]
        if getattr(inner, "mask_zero", False) or isinstance(inner, self._keras.layers.Masking):
            return inner.compute_mask(inputs)
        if mask is None or len(mask.shape) == 2 or getattr(inner, "return_sequences", inner.supports_masking):
            return mask
        # The layer has consumed the inner steps. An outer one counts if any of them did.
        return ops.any(mask, axis=tuple(range(2, len(mask.shape))))


@registry.subclass_of("layers.Layer")
class Merge:
    """Merges masked inputs as Keras 2 did: with all their values, and masked wherever any input is.

    Keras 3 leaves masked values out of the result, and mostly drops the mask or keeps what any input keeps.
    To drop it, use Keras's `Add`, `Concatenate` and so on, which are the same if all inputs have one mask.

    Args:
        mode: "add", "subtract", "multiply", "average", "maximum", "minimum" or "concatenate".
        axis: The axis along which to concatenate.
        kwargs: As for any layer.

    Example:

    ```python
    both = kept.Merge("concatenate")([masked_words, features])
    ```
    """

    def __init__(self: Any, mode: str, axis: int = -1, **kwargs: Any) -> None:
        if mode not in (*_PAIRWISE, "concatenate"):
            raise ValueError(f"Expected a mode among {[*_PAIRWISE, 'concatenate']}, and received {mode!r}.")
        super().__init__(**kwargs)
        self.mode = mode
        self.axis = axis
        self.supports_masking = True

    def call(self: Any, inputs: list[Tensor]) -> Tensor:
        if self.mode == "concatenate":
            return tf.concat(inputs, self.axis)
        rank = max(len(each.shape) for each in inputs)
        # Missing axes go after the batch's.
        aligned = [each[(slice(None), *[None] * (rank - len(each.shape)))] for each in inputs]
        merged = functools.reduce(_PAIRWISE[self.mode], aligned)
        return merged / len(inputs) if self.mode == "average" else merged

    def compute_mask(self: Any, inputs: list[Tensor], mask: Nested = None) -> Tensor:
        masks = [each for each in mask or () if each is not None]
        if not masks:
            return None
        rank = len(inputs[0].shape)
        if self.mode != "concatenate" or self.axis % rank == rank - 1:
            return functools.reduce(lambda first, second: first & second, masks)
        ops = self._keras.ops if self._is_keras_3 else self._keras.backend
        filled = [
            ops.any(ops.cast(ops.ones_like(values), "bool"), axis=-1) if own is None else own
            for values, own in zip(inputs, mask, strict=True)
        ]
        return ops.concatenate(filled, axis=self.axis % rank)

    def get_config(self: Any) -> dict[str, Any]:
        return {**super().get_config(), "mode": self.mode, "axis": self.axis}  # type: ignore[misc]
