"""Idioms that `run` does not restore: it cannot, or they matter only once a script has left it."""

from .idiom import Idiom

PYTHON2_SYNTAX = Idiom("python2-syntax", "compat", silent=False, summary="The file is Python 2")
TF_ESTIMATOR = Idiom(
    "tf-estimator", "compat", silent=False, summary="`tf.estimator` is gone after TensorFlow 2.15"
)
LAMBDA_BYTECODE = Idiom(
    "lambda-bytecode",
    "compat",
    silent=False,
    summary="`Lambda` layers saved by an older Python cannot be loaded",
)
GRAPH_ONLY = Idiom(
    "graph-only", "eager", silent=False, summary="Sessions, placeholders and `K.gradients` need graph mode"
)
REMOVED_API = Idiom(
    "removed-api", "compat", silent=False, summary="Some old names and keywords have no counterpart"
)
RENAMED_KEYWORDS = Idiom(
    "renamed-keywords", "compat", silent=False, summary="Keywords such as `keep_dims=` have new names"
)
ARGUMENT_ORDER = Idiom(
    "argument-order", "compat", silent=True, summary="Positional arguments now reach other parameters"
)
TF1_MEANINGS = Idiom(
    "tf1-meanings", "compat", silent=True, summary="Names such as `tf.nn.dropout` now mean something else"
)
LEGACY_OPTIMIZERS = Idiom(
    "legacy-optimizers", "compat", silent=False, summary="The old optimizers are in `optimizers.legacy`"
)
GRADIENT_CLIPPING = Idiom(
    "gradient-clipping", "compat", silent=True, summary="`clipnorm` clips each gradient, not their joint norm"
)
SESSION_CONFIG = Idiom(
    "session-config", "eager", silent=True, summary="Eager mode ignores the session given to `set_session`"
)
FILE_WRITER = Idiom("file-writer", "eager", silent=False, summary="`FileWriter` refuses eager mode")
GRAPH_SUMMARIES = Idiom(
    "graph-summaries", "eager", silent=True, summary="v1 summary ops write nothing in eager mode"
)
OPTIMIZER_FORMULAS = Idiom(
    "optimizer-formulas", "eager", silent=True, summary="RMSprop, Adagrad and Nadam take other steps"
)
SYMBOLIC_TENSORS = Idiom(
    "symbolic-tensors", "eager", silent=False, summary="The functional API's tensors belong inside layers"
)
KERAS3_NAMES = Idiom("keras3-names", "keras3", silent=False, summary="Keras 3 moved or dropped many names")
KERAS3_ARGUMENTS = Idiom(
    "keras3-arguments", "keras3", silent=False, summary="Keras 3 renamed or dropped many arguments"
)
KERAS3_DEFAULTS = Idiom("keras3-defaults", "keras3", silent=True, summary="Keras 3 changed some defaults")
BACKEND_MATH = Idiom(
    "backend-math", "keras3", silent=False, summary="`K.mean` and its kin have left `keras.backend`"
)
OPTIMIZER_DECAY = Idiom("optimizer-decay", "keras3", silent=True, summary="Keras 3 ignores `decay=`")
HARD_SIGMOID = Idiom("hard-sigmoid", "keras3", silent=True, summary="`hard_sigmoid` has another slope")
SHARED_OPTIMIZER = Idiom(
    "shared-optimizer", "keras3", silent=False, summary="An optimizer serves one model only"
)
TRAINABLE_AFTER_COMPILE = Idiom(
    "trainable-after-compile",
    "keras3",
    silent=True,
    summary="`compile` no longer fixes which weights a model trains",
)
FILE_SUFFIXES = Idiom(
    "file-suffixes", "keras3", silent=False, summary="Keras 3 demands certain endings of file names"
)
TENSORBOARD_V2 = Idiom(
    "tensorboard-v2", "keras3", silent=True, summary="v2 logging counts batches and leaves activations out"
)
EMBEDDING_GRADIENTS = Idiom(
    "embedding-gradients",
    "compat",
    silent=True,
    summary="Optimizers treat an `Embedding`'s gradient as sparse",
)
OLD_MODEL_FILES = Idiom(
    "old-model-files", "keras3", silent=False, summary="Keras 3 cannot load every model that Keras 2 saved"
)
