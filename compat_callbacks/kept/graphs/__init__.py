"""What old Keras did by building one graph: at `compile`, in `K.function` and in an optimizer."""

from . import compiling, functions, terms, updates  # noqa: F401
