"""Takes dropout and other random layers out of play."""

import functools
import inspect
from typing import Any

from ...internals.frames import stack
from ...internals.patching import when_imported, wrap
from ..plan import Journal
from .places import in_every_keras, when_tensorflow_has

# These do nothing at inference. The layers named Random* are found by that prefix.
_NOISE_LAYERS = (
    "AlphaDropout",
    "GaussianDropout",
    "GaussianNoise",
    "AugMix",
    "CutMix",
    "MixUp",
    "RandAugment",
)
_OLD_SAMPLING_NAMES = {
    "normal": "random_normal",
    "uniform": "random_uniform",
    "truncated_normal": "truncated_normal",
}
_FIXED_SEED = (0, 0)


def pin(journal: Journal) -> None:
    when_tensorflow_has("nn", functools.partial(_pin_dropout, journal=journal), also_in_v1=True)
    when_tensorflow_has("random", functools.partial(_pin_sampling, journal=journal), also_in_v1=True)
    when_imported("tensorflow", _pin_old_sampling)
    when_imported(in_every_keras("layers"), functools.partial(_pin_layers, journal=journal))
    when_imported(
        "keras.src.backend.tensorflow.random", lambda module: _switch_off(module, "dropout", journal)
    )


def _switch_off(owner: Any, name: str, journal: Journal) -> None:
    def keep_everything(dropout: Any, *args: Any, **kwargs: Any) -> Any:
        import tensorflow as tf

        journal.add("pinned", "dropout (switched off)")
        values = args[0] if args else kwargs.get("x", kwargs.get("inputs"))
        return values if tf.is_tensor(values) else tf.convert_to_tensor(values)

    wrap(owner, name, keep_everything)


def _pin_dropout(nn: Any, journal: Journal) -> None:
    # Every dropout ends in one of these, whether a layer, an RNN cell, attention or the script asks for it.
    _switch_off(nn, "dropout", journal)
    _switch_off(nn.experimental, "stateless_dropout", journal)
    _switch_off(nn.experimental, "general_dropout", journal)


def _pin_sampling(random: Any, journal: Journal) -> None:
    for kind in _OLD_SAMPLING_NAMES:
        fixed = functools.partial(_fixed_in_layers, getattr(random, f"stateless_{kind}"), journal)
        wrap(random, kind, fixed)
        wrap(random, f"stateless_{kind}", fixed)


def _pin_old_sampling(tf: Any) -> None:
    for kind, old_name in _OLD_SAMPLING_NAMES.items():
        setattr(tf.compat.v1, old_name, getattr(tf.compat.v1.random, kind))


def _fixed_in_layers(stateless: Any, journal: Journal, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A layer that samples, as in a VAE, gets the same noise in every step and every runtime."""
    names = (frame.f_code.co_name for frame in stack())
    if next((name for name in names if name in ("call", "tf__call", "add_weight", "build")), "") not in (
        "call",
        "tf__call",
    ):
        return original(*args, **kwargs)
    journal.add("pinned", "random draws inside layers (the same in every step)")
    arguments = inspect.signature(original).bind(*args, **kwargs).arguments
    return stateless(**{**arguments, "seed": _FIXED_SEED})


def _pin_layers(layers: Any, journal: Journal) -> None:
    def at_inference(original: Any) -> Any:
        def call(self: Any, inputs: Any, training: Any = None) -> Any:
            journal.add("pinned", f"{type(self).__name__} layers (switched off)")
            return original(self, inputs, training=False)

        call.__module__ = original.__module__  # AutoGraph leaves Keras's own functions alone.
        return call

    for name, layer in vars(layers).items():
        is_random = name in _NOISE_LAYERS or name.startswith("Random")
        if is_random and "training" in inspect.signature(layer.call).parameters:
            layer.call = at_inference(layer.call)


def note_rates(model: Any, journal: Journal) -> None:
    """What is switched off cannot show in the curves, so a changed rate has to be told apart."""
    from ...runtimes.structure import sublayers

    rates = [
        f"{rate:g}"
        for layer in sublayers(model, recursive=True)
        for name in ("rate", "stddev", "dropout", "recurrent_dropout")
        if isinstance(rate := getattr(layer, name, None), float) and rate and not sublayers(layer)
    ]
    if rates:
        journal.add("setting", ["dropout and noise rates", ", ".join(rates)])
