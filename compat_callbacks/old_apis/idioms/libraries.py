"""Idioms of Python and TensorFlow's neighbours."""

from .idiom import Idiom

NUMPY_ALIASES = Idiom(
    "numpy-aliases",
    summary="Aliases such as `np.int` and `np.Inf` are gone",
    example="""
-best, labels = np.Inf, y.astype(np.int)
+best, labels = np.inf, y.astype(int)
""",
)

PYTHON_ALIASES = Idiom(
    "python-aliases",
    summary="`collections.Iterable` and `time.clock` are gone",
    example="""
 import collections
+import collections.abc
-is_list = isinstance(x, collections.Iterable)
+is_list = isinstance(x, collections.abc.Iterable)
""",
)

PYTHON_ARGUMENTS = Idiom(
    "python-arguments",
    "compat",
    silent=False,
    restored=True,
    automatic=True,
    summary="`open` refuses the mode `'U'`, and `random` refuses other old arguments",
    explanation="""
        `random.seed` took anything with a hash, such as a NumPy integer or a date. `randint` and `randrange`
        took floats, and `shuffle` a function. `check` finds these where the source shows the type.
    """,
    example="""
-lines = open(name, 'rU').readlines()
+lines = open(name, 'r').readlines()
""",
)

NUMPY_ARRAYS = Idiom(
    "numpy-arrays",
    automatic=False,
    summary="NumPy refuses ragged lists, and other old arguments",
    explanation="""
        Rows of different lengths gave an array of objects, and now need `dtype=object`. `copy=False` is
        `np.asarray`, `np.vstack` needs a list and `np.linspace` a whole count, and `np.fromstring` is
        `np.frombuffer`. `np.load` needs `allow_pickle=True` for objects. Without it, `run` loads arrays,
        lists and dictionaries, but nothing that could run code.
    """,
    example="""
-batch = np.array([[1, 2], [3]])
+batch = np.array([[1, 2], [3]], dtype=object)
""",
)

ONE_ELEMENT_ARRAYS = Idiom(
    "one-element-arrays",
    summary="An array of one element no longer passes for a number",
    explanation="""
        `int`, `float`, `'%f'`, `math.exp` and assignment to one element now refuse it, and `if` refuses an
        empty array. `check` finds `int` and `float` of a prediction or an `argmax`.
    """,
    example="""
-label = int(np.argmax(scores, axis=1))
+label = int(np.squeeze(np.argmax(scores, axis=1)))
""",
)

NUMPY_PROMOTION = Idiom(
    "numpy-promotion",
    silent=True,
    automatic=False,
    summary="A Python number no longer widens a NumPy scalar",
    explanation="""
        `0 + pixel + pixel` was counted in 64 bits, and now wraps around at 255. A float32 loss times a
        Python number was a float64. `check` finds it only where the type is spelled out.
    """,
    example="""
-total = np.uint8(level) * 4
+total = int(level) * 4
""",
)

SCIPY_REMOVALS = Idiom(
    "scipy-removals",
    automatic=False,
    summary="`scipy.misc`'s image functions and other names are gone",
    explanation="""
        They stretched any array that was not `uint8` to the range 0 to 255, which Pillow does not.
        `imresize` took the height first, and was bilinear.
    """,
    example="""
 import scipy.misc
 from PIL import Image
-small = scipy.misc.imresize(pixels, (24, 32))
+small = np.array(Image.fromarray(pixels).resize((32, 24), Image.BILINEAR))
""",
)

PILLOW_CHANGES = Idiom(
    "pillow-changes",
    silent=True,
    summary="Pillow dropped `ANTIALIAS` and `textsize`, and resizes bicubically",
    explanation="""
        Until Pillow 7, `resize` took the nearest pixel unless told otherwise, which keeps the labels of a
        mask. `textsize` and `getsize` were the right and the bottom of `textbbox` and `getbbox`.
    """,
    example="""
 from PIL import Image
-small = image.resize((32, 24), Image.ANTIALIAS)
+small = image.resize((32, 24), Image.LANCZOS)
""",
)

TICK_LABELS = Idiom(
    "tick-labels",
    summary="matplotlib wants as many labels as ticks",
    explanation="""
        Before 3.3 it left the missing labels empty, and ignored extra ones. The source seldom shows the two
        numbers, so unless they are evidently equal, `migrate` adds a small function that fits the labels to
        the ticks. Also, `minor` and `fontdict` must now be passed by keyword.
    """,
    example="""
-axes.set_xticks(places, True)
+axes.set_xticks(places, minor=True)
""",
)

SCIKIT_IMAGE_CHANGES = Idiom(
    "scikit-image-changes",
    silent=True,
    automatic=False,
    summary="scikit-image no longer turns every image into floats",
    explanation="""
        `resize` and `rotate` gave doubles from 0 to 1. With `order=0` they now keep the type and the range,
        and they refuse to interpolate a mask of booleans. `imsave` scaled floats to bytes.
        `multichannel=True` is `channel_axis=-1`, and is no longer guessed.
    """,
    example="""
 import skimage.transform
-small = skimage.transform.rescale(image, 0.5, multichannel=True)
+small = skimage.transform.rescale(image, 0.5, channel_axis=-1)
""",
)

SCIKIT_LEARN_CHANGES = Idiom(
    "scikit-learn-changes",
    silent=True,
    summary="scikit-learn moved modules, and changed arguments and defaults",
    explanation="""
        `cross_validation` and `grid_search` are `model_selection`, whose splitters take the data in
        `split`. `externals.joblib` is `joblib`. Most arguments must be passed by keyword. Since 0.22 there
        are five folds, not three, `StratifiedKFold` deals differently, and a forest has 100 trees, not 10.
    """,
    example="""
-from sklearn.cross_validation import train_test_split
+from sklearn.model_selection import train_test_split
 train, test = train_test_split(rows)
""",
)

PANDAS_CHANGES = Idiom(
    "pandas-changes",
    automatic=False,
    summary="pandas dropped `as_matrix`, `ix`, `append` and old arguments",
    explanation="""
        Also, `row[0]` is no longer a position, `mean` no longer leaves out columns of text, `get_dummies`
        gives booleans, and text no longer has the type `object`.
    """,
    example="""
 import pandas as pd
-x = pd.read_csv('train.csv').as_matrix()
+x = pd.read_csv('train.csv').to_numpy()
""",
)

PANDAS_VIEWS = Idiom(
    "pandas-views",
    silent=True,
    automatic=False,
    summary="Changing a column that was taken from a frame no longer changes the frame",
    explanation="""
        Since pandas 3, `frame['age'][0] = 1` and `frame['age'].fillna(0, inplace=True)` change a copy, and
        `.values` is read-only.
    """,
    example="""
 import pandas as pd
 frame = pd.read_csv('train.csv')
-frame['age'].fillna(0, inplace=True)
+frame['age'] = frame['age'].fillna(0)
""",
)

H5PY_2 = Idiom(
    "h5py-2",
    silent=True,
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
    summary="The file is Python 2, with statements, names or modules that are gone",
    explanation="""
        `run` translates such a program in memory, and `migrate` writes the translation. If the code does not
        show that it is [Python 2](../docs/python2.md), say so with `--python 2`.
    """,
    example="""
-for epoch in xrange(3):
-    print 'epoch', epoch
+# translated from Python 2
+for epoch in range(3):
+    print('epoch', epoch)
""",
)

PYTHON2_MEANING = Idiom(
    "python2-meaning",
    silent=True,
    summary="A line of Python 2 runs on Python 3, and means something else there",
    explanation="""
        `/` rounded down between integers, also in arrays and tensors. `round` took a half away from zero,
        `zip` and `map` gave lists, and a seed shuffled in another order. The source seldom shows what a
        division is given, so `migrate --prove` watches a run, and changes only those that met integers.
        [Python 2](../docs/python2.md) has the whole list.
    """,
    example="""
-batches = len(xrange(22)) / 4
+# translated from Python 2
+batches = len(range(22)) // 4
""",
)
