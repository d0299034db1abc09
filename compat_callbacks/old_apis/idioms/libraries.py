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

H5PY_2 = Idiom(
    "h5py-2",
    "compat",
    silent=True,
    restored=True,
    automatic=False,
    summary="h5py 3 changed the type of strings and the default mode, and dropped `.value`",
    explanation="""
        Attributes that were stored as bytes are now read as `str`, and data sets of text as bytes: use
        `asstr()`. A `File` with no mode is now read-only. It was opened for writing, and made if need be.
    """,
    example="""
 import h5py
-images = h5py.File('data.h5')['images'].value
+images = h5py.File('data.h5', 'a')['images'][()]
""",
)

YAML_LOADER = Idiom(
    "yaml-loader",
    "compat",
    silent=False,
    restored=True,
    automatic=False,
    summary="`yaml.load` needs a loader",
    explanation="""
        Use `safe_load` for plain data. `run` uses `FullLoader`, which was the default in PyYAML 5 and reads
        tuples too. A file that holds Python objects needs `Loader=yaml.UnsafeLoader`, and can then run code.
    """,
    example="""
 import yaml
-settings = yaml.load(text)
+settings = yaml.safe_load(text)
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
