"""Idioms of Python and TensorFlow's neighbours."""

from .idiom import Idiom

NUMPY_ALIASES = Idiom(
    "numpy-aliases",
    "compat",
    silent=False,
    restored=True,
    automatic=True,
    summary="Aliases such as `np.int` and `np.Inf` are gone",
    example="""
-best, labels = np.Inf, y.astype(np.int)
+best, labels = np.inf, y.astype(int)
""",
)

PYTHON_ALIASES = Idiom(
    "python-aliases",
    "compat",
    silent=False,
    restored=True,
    automatic=True,
    summary="`collections.Iterable` and `time.clock` are gone",
    example="""
 import collections
-is_list = isinstance(x, collections.Iterable)
+is_list = isinstance(x, collections.abc.Iterable)
""",
)

PYTHON2_SYNTAX = Idiom(
    "python2-syntax",
    "compat",
    silent=False,
    restored=False,
    automatic=False,
    summary="The file is Python 2",
    explanation="""
        No command reads Python 2. Convert the file first, with `2to3` or `futurize`, and mind `/` between
        integers.
    """,
    example="""
-print 'loss', loss
+print('loss', loss)
""",
)
