"""The Keras 1 spellings that Keras 2.2.4 still accepted."""

_WEIGHTS = {
    "init": "kernel_initializer",
    "W_regularizer": "kernel_regularizer",
    "b_regularizer": "bias_regularizer",
    "W_constraint": "kernel_constraint",
    "b_constraint": "bias_constraint",
    "bias": "use_bias",
}
_RECURRENCE = {
    "inner_init": "recurrent_initializer",
    "inner_activation": "recurrent_activation",
    "U_regularizer": "recurrent_regularizer",
    "dropout_W": "dropout",
    "dropout_U": "recurrent_dropout",
}
_ORDERING = {"dim_ordering": "data_format"}
_BORDER = {"border_mode": "padding"}
_CONVOLUTION = {"nb_filter": "filters", "subsample": "strides", **_BORDER, **_ORDERING, **_WEIGHTS}
_GENERATOR = {
    "samples_per_epoch": "steps_per_epoch",
    "val_samples": "steps",
    "nb_epoch": "epochs",
    "nb_val_samples": "validation_steps",
    "nb_worker": "workers",
    "pickle_safe": "use_multiprocessing",
    "max_q_size": "max_queue_size",
}

_GROUPS = {
    "Dense": {"output_dim": "units", **_WEIGHTS},
    "Dropout GaussianDropout SpatialDropout1D": {"p": "rate"},
    "SpatialDropout2D SpatialDropout3D": {"p": "rate", **_ORDERING},
    "GaussianNoise": {"sigma": "stddev"},
    "Embedding": {
        "init": "embeddings_initializer",
        "W_regularizer": "embeddings_regularizer",
        "W_constraint": "embeddings_constraint",
    },
    "PReLU": {"init": "alpha_initializer"},
    "BatchNormalization": {"beta_init": "beta_initializer", "gamma_init": "gamma_initializer"},
    "SimpleRNN GRU LSTM": {
        "output_dim": "units",
        "consume_less": "implementation",
        **_WEIGHTS,
        **_RECURRENCE,
    },
    "Conv1D": {
        "nb_filter": "filters",
        "filter_length": "kernel_size",
        "subsample_length": "strides",
        **_BORDER,
        **_WEIGHTS,
    },
    "Conv2D Conv3D Conv2DTranspose": _CONVOLUTION,
    "SeparableConv2D": {old: new for old, new in _CONVOLUTION.items() if not new.startswith("kernel_")},
    "ConvLSTM2D": {**_CONVOLUTION, **_RECURRENCE},
    "MaxPooling1D AveragePooling1D": {"pool_length": "pool_size", "stride": "strides", **_BORDER},
    "MaxPooling2D AveragePooling2D MaxPooling3D AveragePooling3D": {**_BORDER, **_ORDERING},
    "GlobalMaxPooling2D GlobalAveragePooling2D GlobalMaxPooling3D GlobalAveragePooling3D": _ORDERING,
    "UpSampling1D": {"length": "size"},
    "UpSampling2D UpSampling3D ZeroPadding2D ZeroPadding3D Cropping2D Cropping3D": _ORDERING,
    "InputLayer": {"input_dtype": "dtype"},
    "Model": {"input": "inputs", "output": "outputs"},
    "fit": {"nb_epoch": "epochs"},
    "fit_generator evaluate_generator predict_generator": _GENERATOR,
}
# The name of a class or of a model's method -> old keyword -> new keyword.
KERAS1_KEYWORDS = {name: renames for names, renames in _GROUPS.items() for name in names.split()}

# Old keyword -> old value -> new value.
KERAS1_VALUES: dict[str, dict[str, object]] = {
    "dim_ordering": {"tf": "channels_last", "th": "channels_first", "default": None},
    "consume_less": {"cpu": 1, "mem": 1, "gpu": 2},
}

# Keras 1 took the kernel's sides one by one: `Convolution2D(32, 3, 3)` has a 3x3 kernel and no stride.
KERNEL_SIDES = {
    **dict.fromkeys(("Conv2D", "Conv2DTranspose", "SeparableConv2D", "ConvLSTM2D"), ("nb_row", "nb_col")),
    "Conv3D": ("kernel_dim1", "kernel_dim2", "kernel_dim3"),
}


# Keras 2.2.4 accepted these and did nothing with them, or nothing but what is the default today.
IDLE_KEYWORDS = {
    "Embedding": "dropout",
    "BatchNormalization": "mode",
    "Conv2DTranspose": "output_shape",
    "LSTM": "forget_bias_init",
    "ConvLSTM2D": "forget_bias_init",
}
