"""Signs in a script's text that it was written for another standalone Keras than the one it runs on."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Sign(NamedTuple):
    pattern: str
    first: str  # the releases that have it
    last: str
    suggested: str
    unless: str = "$^"  # a script that provides for both


_QUOTE = r"""\\?['"]"""
_IMPORTED = r"from keras\.[\w.]+ import [\w, (]*"
_SIGNS = (
    Sign(
        rf"\bval_accuracy\b|(?:history\[|logs\[|monitor ?= ?){_QUOTE}accuracy{_QUOTE}\]?",
        *("2.3.0", "2.3.1", "2.3.1"),
        unless=rf"{_QUOTE}(?:val_)?acc{_QUOTE}",
    ),
    Sign(r"\b(?:SGD|RMSprop|Ada(?:m|max|grad|delta)|Nadam)\(\s*learning_rate", "2.3.0", "2.3.1", "2.3.1"),
    Sign(
        rf"(?:keras\.(?:metrics|losses)\.|{_IMPORTED})(?:AUC|Precision|Recall|Huber|\w+Crossentropy)\b",
        *("2.3.0", "2.3.1", "2.3.1"),
    ),
    Sign(r"\bvalidation_freq\b|def on_(?:test|predict|train_batch)_\w+", "2.2.5", "2.3.1", "2.2.5"),
    Sign(
        rf"{_QUOTE}val_acc{_QUOTE}|history\[{_QUOTE}acc{_QUOTE}\]",
        *("1.2.2", "2.2.5", "2.2.4"),
        unless=r"\bval_accuracy\b",
    ),
    Sign(r"\.metrics_tensors\b", "1.2.2", "2.2.5", "2.2.4"),
    Sign(r"\b(?:set_)?image_dim_ordering\(", "1.2.2", "2.2.4", "2.2.4"),
    Sign(rf"{_IMPORTED}\b(?:Merge|Container)\b|\bmerge\(.*\bmode ?=", "1.2.2", "2.1.6", "2.1.6"),
    Sign(r"keras\.applications\.imagenet_utils import _obtain_input_shape", "2.0.8", "2.1.6", "2.1.6"),
    Sign(
        r"keras(?:\.| import [\w, ]*)initializations|keras\.utils\.visualize_util|\bactivity_l[12]\b",
        *("1.2.2", "1.2.2", "1.2.2"),
    ),
    Sign(r"def get_output_shape_for\b", "1.2.2", "1.2.2", "1.2.2", unless=r"def compute_output_shape\b"),
)


def suggestion(texts: Iterable[str], version: str) -> tuple[str, str] | None:
    """The first words in `texts` that `version` does not know, and a release that does."""
    text = re.sub("#.*", "", "\n".join(texts))
    for sign in _SIGNS:
        # Every part of these versions is one digit, so they sort as text.
        found = None if sign.first <= version <= sign.last else re.search(sign.pattern, text)
        if found and not re.search(sign.unless, text):
            return found[0], sign.suggested
    return None
