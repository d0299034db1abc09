"""Names that NumPy and Python have removed, each with the dotted name that replaces it."""

import collections.abc

NUMPY_ALIASES = {
    "bool": "builtins.bool",
    "complex": "builtins.complex",
    "float": "builtins.float",
    "int": "builtins.int",
    "long": "builtins.int",
    "object": "builtins.object",
    "str": "builtins.str",
    "unicode": "builtins.str",
    "Inf": "numpy.inf",
    "Infinity": "numpy.inf",
    "infty": "numpy.inf",
    "PINF": "numpy.inf",
    "NAN": "numpy.nan",
    "NaN": "numpy.nan",
    "alltrue": "numpy.all",
    "sometrue": "numpy.any",
    "product": "numpy.prod",
    "cumproduct": "numpy.cumprod",
    "round_": "numpy.round",
    "row_stack": "numpy.vstack",
    "trapz": "numpy.trapezoid",
    "alen": "builtins.len",
    "mat": "numpy.asmatrix",
    "math": "math",
    "warnings": "warnings",
    "bool8": "numpy.bool_",
    "int0": "numpy.intp",
    "uint0": "numpy.uintp",
    "float_": "numpy.float64",
    "longfloat": "numpy.longdouble",
    "complex_": "numpy.complex128",
    "cfloat": "numpy.complex128",
    "string_": "numpy.bytes_",
    "unicode_": "numpy.str_",
    "VisibleDeprecationWarning": "numpy.exceptions.VisibleDeprecationWarning",
    "ComplexWarning": "numpy.exceptions.ComplexWarning",
    "AxisError": "numpy.exceptions.AxisError",
}
# These have no single replacement.
NUMPY_REMOVALS = ("NINF", "NZERO", "PZERO", "asfarray", "asscalar", "in1d", "msort")

# `Buffer` came after the aliases went, and `ByteString` is on its way out itself.
COLLECTIONS_ALIASES = {
    name: f"collections.abc.{name}"
    for name in collections.abc.__all__
    if name not in ("Buffer", "ByteString")
}
TIME_ALIASES = {"clock": "time.process_time"}


def without_universal(mode: str) -> str:
    """A file's mode without the 'U', which stood for reading too."""
    return mode.replace("U", "" if "r" in mode else "r")
