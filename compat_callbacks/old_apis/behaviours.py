"""Which releases had each old behaviour. `run` restores a behaviour, and `migrate` keeps it, for those."""

import functools
from dataclasses import dataclass


@functools.cache
def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


@dataclass(frozen=True)
class Span:
    """The versions from `first` on, up to but without `until`."""

    first: str = "0"
    until: str = "99"

    def __contains__(self, version: str) -> bool:
        return numbers(self.first) <= numbers(version) < numbers(self.until)


def before(version: str) -> Span:
    return Span(until=version)


ALL, NONE = Span(), before("0")


@dataclass(frozen=True)
class Behaviour:
    """A release had it if any one of the fields says so."""

    keras: Span = NONE  # of standalone Keras, for its own objects
    tf_keras: Span = NONE  # of TensorFlow, for the objects of tf.keras
    tensorflow: Span = NONE  # whichever Keras is in use
    in_graph_mode: bool = False  # today's tf-keras has it too, there


def _until(tensorflow: str) -> Behaviour:
    """Of every standalone Keras, and of tf.keras before that TensorFlow."""
    return Behaviour(ALL, before(tensorflow))


# Whole generations. Many small behaviours came and went with each.
KERAS_2 = Behaviour(tensorflow=before("2.16"))
GRAPH_MODE = Behaviour(in_graph_mode=True)
TENSORFLOW_1 = Behaviour(tensorflow=before("2.0"))
STANDALONE_KERAS = Behaviour(keras=ALL)
KERAS_OF_TENSORFLOW_1 = _until("2.0")
MODELS_AS_GRAPHS = Behaviour(ALL, before("2.0"), in_graph_mode=True)

# Optimizers
SMALL_EPSILON = Behaviour(keras=before("2.1.3"))
STANDALONE_DEFAULTS = _until("1.14")
EPSILON_BY_POSITION = Behaviour(before("2.3"), before("1.14"))
RATE_READ_ONCE = Behaviour(keras=before("2.3"))
GLOBAL_CLIPNORM = STANDALONE_KERAS
ADAGRAD_FROM_ZERO = Behaviour(tf_keras=before("2.3"))
LEGACY_OPTIMIZERS = Behaviour(ALL, before("2.11"), in_graph_mode=True)

# Layers
HARD_GATES = Behaviour(before("2.3"), before("2.0"))
MASK_FOR_EACH_GATE = Behaviour(before("2.3"), before("2.0"))
RESET_BEFORE = _until("2.0")
BATCH_AXES_IN_DOT = Behaviour(before("2.2.5"), before("2.0"))
DEBIASED_AVERAGES = Behaviour(keras=Span("2.1.3", "2.3"))
SAMPLE_VARIANCE = Behaviour(keras=Span("2.1.4"))
FUSED_EPSILON_IN_LAYERS = Behaviour(Span("2.1.3"), before("2.12"))
FROZEN_WITH_BATCH_STATISTICS = _until("2.0")
UNTRACKED_INNER_LAYERS = Behaviour(keras=before("2.3"))
SHALLOW_TRAINABLE = Behaviour(keras=before("2.3"))
RNN_WITHOUT_CELL_SCOPE = _until("2.2")
REVERSED_CELL_STATES = Behaviour(keras=before("2.2.3"))
SOFTMAX_WITHOUT_MASK = _until("2.4")
RELU_WITHOUT_MASK = Behaviour(tf_keras=before("2.5"))
ATTENTION_WITHOUT_MASK = _until("2.10")
NORMALIZATION_WITHOUT_MASK = _until("2.12")

# Losses and metrics
CLIPPED_PROBABILITIES = _until("2.4")
MEANS_BY_BATCH = Behaviour(keras=before("2.3"))  # losses and metrics had no state of their own
SIGNED_HINGE_TARGETS = Behaviour(keras=before("2.3"))
RENAMED_METRICS = Behaviour(before("2.3"), before("2.0"))
POSITIVE_COSINE = Behaviour(tf_keras=Span("1.14", "2.0"))
NEAREST_THRESHOLD = _until("2.3")
LOGCOSH = _until("2.3")
MASKED_STEPS_IN_MEAN = Behaviour(Span("2.3"), before("2.10"))

# Training
ONE_SESSION_FOR_THREADS = Behaviour(keras=before("2.3"))
OLD_TRAINING_LOOP = _until("2.2")
OLD_EARLY_STOPPING = _until("2.5")
COMPILE_WITHOUT_XLA = _until("2.8")
SILENT_PREDICT = _until("2.9")
KERAS_PREPROCESSING = _until("2.9")

# TensorFlow itself, and the libraries of its time
BEFORE_1_0 = Behaviour(tensorflow=before("1.0"))
CELLS_BY_SCOPE = Behaviour(tensorflow=before("1.1"))
CELLS_WITH_INPUT_SIZE = Behaviour(tensorflow=before("1.2"))
LOSS_FUNCTIONS_BY_POSITION = Behaviour(tensorflow=before("1.2"))
ARGPARSE_FLAGS = Behaviour(tensorflow=before("1.5"))
DATA_IN_CONTRIB = Behaviour(tensorflow=before("1.7"))
ONE_TENSOR_CLASS = Behaviour(tensorflow=before("2.13"))
TENSORS_WITHOUT_LEN = Behaviour(tensorflow=before("1.15"))
STANDARDIZED_INTEGERS = Behaviour(tensorflow=Span("1.15", "2.3"))
FUSED_EPSILON = Behaviour(tensorflow=before("2.12"))  # the fused normalization had a least one
EXACT_PRODUCTS = Behaviour(tensorflow=before("2.4"))  # no TensorFloat-32
NEIGHBOURS_OF_2019 = Behaviour(tensorflow=before("2.1"))
H5PY_2 = Behaviour(tensorflow=before("2.5"))
FLOATS_FROM_WARPS = Behaviour(tensorflow=before("2.8"))

BEHAVIOURS = tuple(value for value in tuple(globals().values()) if isinstance(value, Behaviour))
