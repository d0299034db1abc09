"""Idioms of saved models."""

from .idiom import Idiom

LAMBDA_BYTECODE = Idiom(
    "lambda-bytecode",
    automatic=False,
    summary="`Lambda` layers saved by an older Python cannot be loaded",
    explanation="""
        A saved `Lambda` layer holds the bytecode of the Python that saved it. `run` and `convert` recover the
        usual ones from it, without executing it. See [old files](checkpoints.md).
    """,
    example="""
 def build():
     return keras.Sequential([keras.layers.Lambda(scale, input_shape=(3,))])
-model = keras.models.load_model('old.h5')
+model = build()
+model.load_weights('old.h5')
""",
)

SAVE_FORMAT = Idiom(
    "save-format",
    silent=True,
    summary="Saving no longer writes HDF5 whatever the name",
    explanation="""
        `save_weights` and `model.save` wrote HDF5 whatever the name. Unless it ends in `.h5` or `.hdf5`, the
        first now writes a checkpoint, and from the `eager` step on the second writes a folder.
        `ModelCheckpoint` has no argument for the format, so its file must be renamed.
    """,
    example="""
 model = keras.Sequential()
-model.save_weights('digits')
+model.save_weights('digits', save_format='h5')
""",
)

FILE_SUFFIXES = Idiom(
    "file-suffixes",
    "keras3",
    restored=False,
    automatic=False,
    summary="Keras 3 demands certain endings of file names",
    explanation="""
        Models are saved as `.keras` or `.h5`, and weights as `.weights.h5`. `migrate` renames no file, as
        whatever reads it has the name too.
    """,
    example="""
-keras.callbacks.ModelCheckpoint('best.hdf5', save_weights_only=True)
+keras.callbacks.ModelCheckpoint('best.weights.h5', save_weights_only=True)
""",
)

OLD_MODEL_FILES = Idiom(
    "old-model-files",
    silent=True,
    restored=False,
    automatic=False,
    summary="Today's Keras refuses or misreads models that an older one saved",
    explanation="""
        Old defaults and `Lambda` layers do not survive `load_model`. `compat-callbacks convert old.h5
        new.keras` writes a file that does, and checks its predictions. See [old files](checkpoints.md).
    """,
    example="""
-model = keras.models.load_model('old.h5')
+model = keras.models.load_model('new.keras')
""",
)

UNPACKED_DOWNLOADS = Idiom(
    "unpacked-downloads",
    "keras3",
    restored=False,
    summary="`get_file` unpacks an archive into another folder",
    explanation="""
        With `untar` or `extract`, the files went beside the archive. Keras 3 puts them into a new folder and
        returns that, so the paths that a script builds lead nowhere, or to an empty data set.
    """,
    example="""
-folder = keras.utils.get_file('photos', address, untar=True)
+folder = kept.get_file('photos', address, untar=True)
""",
)
