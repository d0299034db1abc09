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
        `ModelCheckpoint` has no argument for the format, so it becomes `kept.ModelCheckpoint`.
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
    summary="Keras 3 demands certain endings of file names",
    explanation="""
        Models are saved as `.keras` or `.h5`, and weights as `.weights.h5`. `migrate` renames no file, since
        settings, shell scripts and the files of earlier runs have the name too. It uses kept parts that write
        and read HDF5 under any name. They also read the weights of cuDNN's layers, and an optimizer's state.
    """,
    example="""
-keras.callbacks.ModelCheckpoint('best.hdf5', save_weights_only=True)
+kept.ModelCheckpoint('best.hdf5', save_weights_only=True)
""",
)

WEIGHTS_BY_NAME = Idiom(
    "weights-by-name",
    silent=True,
    restored=False,
    summary="`load_weights(by_name=True)` takes other layers of an old file",
    explanation="""
        Standalone Keras called its first unnamed `Dense` layer `dense_1`. Today that is the second one, which
        would get the first one's weights, while the first keeps its random ones.
    """,
    example="""
 model = keras.Sequential()
-model.load_weights('old.h5', by_name=True)
+kept.load_weights(model, 'old.h5', by_name=True, numbered_from_one=True)
""",
)

PARTS_IN_FILES = Idiom(
    "parts-in-files",
    restored=False,
    summary="A model that a migrated script saves may name kept parts",
    explanation="""
        Keras finds those only after `kept` has been imported, so a script that only loads gets that import.
    """,
    example="""
+from compat_callbacks.kept import tf_keras as kept
 model = keras.models.model_from_json(text)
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

        At `keras3` nothing is left to do by hand. `kept.load_model` reads the converted file that lies beside
        an old one, or stops with the command that makes it, and `migrate --prove` runs that command for you.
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
