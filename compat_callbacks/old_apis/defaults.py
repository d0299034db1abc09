"""Old defaults, and old orders of positional arguments."""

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

# Old keyword -> today's.
RENAMED_PARAMETERS = {
    "backend.batch_get_value": {"ops": "tensors"},
    "backend.set_epsilon": {"e": "value"},
    "backend.set_floatx": {"floatx": "value"},
    "preprocessing.text.one_hot": {"text": "input_text"},
    "preprocessing.text.text_to_word_sequence": {"text": "input_text"},
    "utils.GeneratorEnqueuer": {"sequence": "generator"},
}

CHANGED_DEFAULTS: dict[str, dict[str, object]] = {
    "experimental.LinearModel": {"kernel_initializer": "glorot_uniform"},
    "losses.KLDivergence": {"name": "kullback_leibler_divergence"},
    "losses.LogCosh": {"name": "logcosh"},
}

CHANGED_SIGNATURES = sorted({*INSERTED_PARAMETERS, *RENAMED_PARAMETERS, *CHANGED_DEFAULTS})


def signature_changes(path: str) -> tuple[tuple[str, ...], dict[str, str], dict[str, object]]:
    return INSERTED_PARAMETERS.get(path, ()), RENAMED_PARAMETERS.get(path, {}), CHANGED_DEFAULTS.get(path, {})
