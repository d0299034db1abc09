"""How one name or call of TensorFlow 1 is spelt in TensorFlow 2 with Keras 3 and the same numbers.

Text goes in and comes out, and whatever is not known is refused. The texts need the modules `tf`, `keras` and
`kept`, and for flags `absl.flags` and `absl.app`.
"""

from .calls import MADE, Argument, Call, Today, UntranslatableError
from .lookup import call_today, makes_object, name_today, parameters

__all__ = [
    "MADE",
    "Argument",
    "Call",
    "Today",
    "UntranslatableError",
    "call_today",
    "makes_object",
    "name_today",
    "parameters",
]
