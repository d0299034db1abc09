"""Old defaults, and old orders of positional arguments."""

from .recorded import TF_KERAS, Signature
from .renames import RENAMED_PARAMETERS

# The parameters of a model's methods, as far as the old APIs agree on their order.
COMPILE = "optimizer loss metrics loss_weights sample_weight_mode weighted_metrics target_tensors"
FIT = (
    "x y batch_size epochs verbose callbacks validation_split validation_data shuffle class_weight "
    "sample_weight initial_epoch steps_per_epoch validation_steps"
)
QUEUE_ARGUMENTS = ("max_queue_size", "workers", "use_multiprocessing")

# Keras 2.2.4's optimizers, with their arguments in order. An `epsilon` of None means `K.epsilon()`.
STANDALONE_OPTIMIZERS: dict[str, dict[str, float | None]] = {
    "SGD": {"lr": 0.01, "momentum": 0.0, "decay": 0.0, "nesterov": False},
    "RMSprop": {"lr": 0.001, "rho": 0.9, "epsilon": None, "decay": 0.0},
    "Adagrad": {"lr": 0.01, "epsilon": None, "decay": 0.0},
    "Adadelta": {"lr": 1.0, "rho": 0.95, "epsilon": None, "decay": 0.0},
    "Adam": {"lr": 0.001, "beta_1": 0.9, "beta_2": 0.999, "epsilon": None, "decay": 0.0, "amsgrad": False},
    "Adamax": {"lr": 0.002, "beta_1": 0.9, "beta_2": 0.999, "epsilon": None, "decay": 0.0},
    "Nadam": {"lr": 0.002, "beta_1": 0.9, "beta_2": 0.999, "epsilon": None, "schedule_decay": 0.004},
}

# Keras 2.3 kept those defaults, and took `epsilon` and `decay` by keyword only.
KERAS_2_3_OPTIMIZERS = {
    name: " ".join(["learning_rate", *(key for key in arguments if key not in ("lr", "epsilon", "decay"))])
    for name, arguments in STANDALONE_OPTIMIZERS.items()
}

# Those of its defaults that are not today's, under today's keywords.
OPTIMIZER_DEFAULTS: dict[str, dict[str, object]] = {
    name: {
        "learning_rate": arguments["lr"],
        **({"initial_accumulator_value": 0.0} if name == "Adagrad" else {}),
    }
    for name, arguments in STANDALONE_OPTIMIZERS.items()
    if name != "SGD" and arguments["lr"] != 0.001
}


def optimizer_arguments_moved(name: str, count: int) -> bool:
    """Whether so many positional arguments of an optimizer reach other parameters today."""
    today = (TF_KERAS.signature(f"optimizers.legacy.{name}") or Signature()).positional
    return tuple(STANDALONE_OPTIMIZERS[name])[1:count] != today[1:count]


# What both old APIs called a metric that `compile` was given by its short name.
METRIC_NAMES = {
    "accuracy": "acc",
    "crossentropy": "ce",
    "cosine": "cosine_proximity",
    **{
        spelling: name
        for short, name in {
            "mae": "mean_absolute_error",
            "mape": "mean_absolute_percentage_error",
            "mse": "mean_squared_error",
            "msle": "mean_squared_logarithmic_error",
            "kld": "kullback_leibler_divergence",
        }.items()
        for spelling in (short, short.upper())
    },
}

# Parameters that were later put in the middle of a signature, which moved those behind them.
INSERTED_PARAMETERS = {
    "layers.Conv1D": ("groups",),
    "layers.Conv2D": ("groups",),
    "layers.Conv3D": ("groups",),
    "layers.Conv3DTranspose": ("dilation_rate",),
    "layers.ConvLSTM2D": ("return_state",),
    "layers.DepthwiseConv2D": ("dilation_rate",),
    "losses.BinaryCrossentropy": ("axis",),
    "losses.CategoricalCrossentropy": ("axis",),
    "losses.SparseCategoricalCrossentropy": ("ignore_class",),
    "metrics.SensitivityAtSpecificity": ("class_id",),
    "metrics.SparseCategoricalCrossentropy": ("ignore_class",),
    "metrics.SpecificityAtSensitivity": ("class_id",),
    "preprocessing.image.DirectoryIterator": ("keep_aspect_ratio",),
    "preprocessing.image.ImageDataGenerator": ("interpolation_order",),
    "preprocessing.image.NumpyArrayIterator": ("ignore_class_split",),
    "preprocessing.text.Tokenizer": ("analyzer",),
    "utils.model_to_dot": ("show_dtype",),
    "utils.plot_model": ("show_dtype",),
}

CHANGED_DEFAULTS: dict[str, dict[str, object]] = {
    "experimental.LinearModel": {"kernel_initializer": "glorot_uniform"},
    "losses.KLDivergence": {"name": "kullback_leibler_divergence"},
    "losses.LogCosh": {"name": "logcosh"},
}

_LSTM: dict[str, object] = {"recurrent_activation": "hard_sigmoid"}
_GRU = {**_LSTM, "reset_after": False}
# tf-keras keeps these in its v1 classes, which `run` serves.
RECURRENT_DEFAULTS = {
    "layers.LSTM": _LSTM,
    "layers.LSTMCell": _LSTM,
    "layers.GRU": _GRU,
    "layers.GRUCell": _GRU,
}

KERAS_2_3_RECURRENT_DEFAULTS = {f"layers.{name}": {"reset_after": False} for name in ("GRU", "GRUCell")}

# Those that changed only with Keras 3.
KERAS_2_DEFAULTS: dict[str, dict[str, object]] = {
    "regularizers.l1_l2": {"l1": 0.01, "l2": 0.01},
    **{f"layers.AveragePooling{rank}D": {"pool_size": 2} for rank in (1, 2, 3)},
}

CHANGED_SIGNATURES = sorted({*INSERTED_PARAMETERS, *RENAMED_PARAMETERS, *CHANGED_DEFAULTS})

# Keys of a layer's config that a standalone Keras may not know, each with the value that changes nothing.
KEYS_THAT_TF_KERAS_ADDED: dict[str, object] = {
    "groups": 1,
    "interpolation": "nearest",
    "output_padding": None,
    **dict.fromkeys(
        ("keepdims", "optional", "ragged", "reset_after", "sparse", "time_major", "zero_output_for_mask"),
        False,
    ),
}
