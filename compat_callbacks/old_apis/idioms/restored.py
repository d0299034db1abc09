"""Idioms that `run` restores, and names in its closing notice."""

from .idiom import Idiom

STANDALONE_KERAS = Idiom(
    "standalone-keras", "compat", silent=False, summary="`import keras` is Keras 3 today"
)
KERAS_MODULE_PATHS = Idiom(
    "keras-module-paths",
    "compat",
    silent=False,
    summary="Modules such as `keras.layers.core` and `keras.engine.topology` are gone",
)
KERAS1_KEYWORDS = Idiom(
    "keras1-keywords",
    "compat",
    silent=False,
    summary="Keras 1 spellings such as `nb_epoch=` and `init=` are refused",
)
TF1_NAMES = Idiom(
    "tf1-names",
    "compat",
    silent=False,
    summary="Names such as `tf.Session` and `tf.log` moved to `tf.compat.v1`",
)
TF_CONTRIB = Idiom("tf-contrib", "compat", silent=False, summary="`tf.contrib` is gone")
PRIVATE_KERAS = Idiom(
    "private-keras",
    "compat",
    silent=False,
    summary="`tensorflow.python.keras` is a separate, stale copy of Keras",
)
MNIST_TUTORIAL = Idiom(
    "mnist-tutorial", "compat", silent=False, summary="The tutorials' MNIST reader is gone"
)
NUMPY_ALIASES = Idiom(
    "numpy-aliases", "compat", silent=False, summary="Aliases such as `np.int` and `np.Inf` are gone"
)
PYTHON_ALIASES = Idiom(
    "python-aliases", "compat", silent=False, summary="`collections.Iterable` and `time.clock` are gone"
)
BACKEND_FUNCTIONS = Idiom(
    "backend-functions",
    "compat",
    silent=False,
    summary="Back-end functions such as `K.set_session` and `K.image_dim_ordering` are gone",
)
MULTI_GPU_MODEL = Idiom("multi-gpu-model", "compat", silent=False, summary="`multi_gpu_model` is gone")
PREDICT_CLASSES = Idiom(
    "predict-classes", "compat", silent=False, summary="`predict_classes` and `predict_proba` are gone"
)
CALLBACK_VALIDATION_DATA = Idiom(
    "callback-validation-data",
    "compat",
    silent=False,
    summary="Callbacks no longer get `self.validation_data`",
)
STAR_IMPORTS = Idiom(
    "star-imports", "compat", silent=False, summary="Star imports from Keras no longer bring `K` and `np`"
)
NUMPY_LOG_VALUES = Idiom(
    "numpy-log-values", "compat", silent=False, summary="Log values are Python floats, without `.item()`"
)
OPTIMIZER_NAMES = Idiom(
    "optimizer-names",
    "compat",
    silent=False,
    summary="Lower-case optimizers such as `optimizers.adam` are gone",
)
GRAPH_MODE = Idiom("graph-mode", "compat", silent=False, summary="TensorFlow starts in eager mode")
TENSORBOARD_CALLBACK = Idiom(
    "tensorboard-callback",
    "compat",
    silent=True,
    summary="The TensorBoard callback has other arguments, tags and steps",
)
OPTIMIZER_DEFAULTS = Idiom(
    "optimizer-defaults",
    "compat",
    silent=True,
    summary="Default learning rates and other optimizer defaults changed",
)
OPTIMIZER_ARGUMENT_ORDER = Idiom(
    "optimizer-argument-order",
    "compat",
    silent=True,
    summary="Optimizers take their positional arguments in another order",
)
LAYER_DEFAULTS = Idiom(
    "layer-defaults", "compat", silent=True, summary="Defaults of layers and initializers changed"
)
LAYER_NUMBERING = Idiom(
    "layer-numbering", "compat", silent=True, summary="The first layer is `dense`, not `dense_1`"
)
NUMPY_SEEDING = Idiom(
    "numpy-seeding",
    "compat",
    silent=True,
    summary="Initializers and Dropout no longer draw their seeds from NumPy",
)
BATCH_DOT = Idiom(
    "batch-dot", "compat", silent=True, summary="`K.batch_dot` gives another shape above rank 2"
)
LOSS_SCALING = Idiom(
    "loss-scaling",
    "compat",
    silent=True,
    summary="Activity penalties, masked losses and `cosine_proximity` are scaled differently",
)
BATCH_NORM_AVERAGES = Idiom(
    "batch-norm-averages",
    "compat",
    silent=True,
    summary="`BatchNormalization` no longer corrects its moving averages for their start",
)
METRIC_NAMES = Idiom(
    "metric-names",
    "compat",
    silent=True,
    summary="`acc` became `accuracy`, and `mean_absolute_error` became `mae`",
)
OPTIMIZER_LR = Idiom(
    "optimizer-lr", "eager", silent=True, summary="Optimizers ignore `lr=` and refuse `decay=`"
)
RNN_DEFAULTS = Idiom(
    "rnn-defaults", "eager", silent=True, summary="`LSTM` and `GRU` have other default gates"
)
FROZEN_BATCH_NORM = Idiom(
    "frozen-batch-norm", "eager", silent=True, summary="A frozen `BatchNormalization` runs in inference mode"
)
SAVE_FORMAT = Idiom(
    "save-format", "eager", silent=True, summary="`model.save` no longer writes HDF5 whatever the name"
)
BATCH_LOGS = Idiom(
    "batch-logs", "eager", silent=True, summary="Batch logs have no `size`, and their loss is a running mean"
)
DIMENSION_VALUE = Idiom(
    "dimension-value", "eager", silent=False, summary="Dimensions are integers, without `.value`"
)
TF_TRAIN_OPTIMIZER = Idiom(
    "tf-train-optimizer", "eager", silent=False, summary="`compile` no longer takes a `tf.train` optimizer"
)
FIT_GENERATOR = Idiom("fit-generator", "keras3", silent=False, summary="`fit_generator` and its kin are gone")
