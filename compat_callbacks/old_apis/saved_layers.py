"""The names that old model files use for Keras's own objects, with today's."""

from .recorded import KERAS_2_2, TF_KERAS, TF_KERAS_1_15

ACTIVATIONS = {
    **{
        name: name
        for name in (
            *("elu", "exponential", "hard_sigmoid", "linear", "relu", "selu"),
            *("sigmoid", "softmax", "softplus", "softsign", "tanh"),
        )
    },
    "softmax_v2": "softmax",
}

# Each metric's function, with today's class for it.
METRIC_CLASSES = {
    **{
        name: name.title().replace("_", "")
        for name in (
            *("binary_accuracy", "categorical_accuracy", "sparse_categorical_accuracy"),
            *("top_k_categorical_accuracy", "sparse_top_k_categorical_accuracy"),
            *("binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy"),
            *("mean_absolute_error", "mean_absolute_percentage_error", "mean_squared_error"),
            *("mean_squared_logarithmic_error", "hinge", "squared_hinge", "categorical_hinge", "poisson"),
        )
    },
    "kullback_leibler_divergence": "KLDivergence",
    "logcosh": "LogCoshError",
}
LOSSES = {
    **{name: name for name in METRIC_CLASSES if not name.endswith("accuracy")},
    "kullback_leibler_divergence": "kl_divergence",
    "logcosh": "log_cosh",
    "cosine_proximity": "cosine_similarity",
    "huber_loss": "huber",
}

# What Keras 2 gained on TensorFlow 2. In an earlier file, such a name is that of the user's own function.
LATER_ACTIVATIONS = {
    "2.0": ("leaky_relu", "log_softmax", "log_softmax_v2", "relu6"),
    "2.2": ("swish",),
    "2.4": ("gelu", "silu"),
    "2.12": ("mish",),
}
LATER_METRIC_CLASSES = {
    "accuracy": "Accuracy",
    "cosine_similarity": "CosineSimilarity",
    "kl_divergence": "KLDivergence",
    "log_cosh": "LogCoshError",
}
LATER_LOSSES = (
    *("binary_focal_crossentropy", "categorical_focal_crossentropy", "cosine_similarity"),
    *("huber", "kl_divergence", "log_cosh"),
)

_UNLISTED = ("TensorFlowOpLayer", "PeepholeLSTMCell")


def is_built_in(layer: str, is_tf_keras: bool, is_tensorflow_2: bool = False) -> bool:
    """A user's own `Attention` in standalone Keras has nothing to do with the one that Keras has now."""
    if is_tensorflow_2 and any(f"layers.{folder}{layer}" in TF_KERAS for folder in ("", "experimental.")):
        return True
    api = TF_KERAS_1_15 if is_tf_keras else KERAS_2_2
    return f"layers.{layer}" in api or (is_tf_keras and layer in _UNLISTED)
