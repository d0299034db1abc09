"""Names and keywords that have a plain successor."""

# Old keyword -> today's.
RENAMED_PARAMETERS = {
    "backend.batch_get_value": {"ops": "tensors"},
    "backend.set_epsilon": {"e": "value"},
    "backend.set_floatx": {"floatx": "value"},
    "preprocessing.text.one_hot": {"text": "input_text"},
    "preprocessing.text.text_to_word_sequence": {"text": "input_text"},
    "utils.GeneratorEnqueuer": {"sequence": "generator"},
}

# Old keywords that tf-keras still takes through `**kwargs`, so that `run` has nothing to do.
TOLERATED_PARAMETERS = {
    "callbacks.ReduceLROnPlateau": {"epsilon": "min_delta"},
    "regularizers.L1": {"l": "l1"},
    "regularizers.L2": {"l": "l2"},
}

PARAMETERS_RENAMED_IN_KERAS_3 = {
    "layers.LeakyReLU": {"alpha": "negative_slope"},
    "layers.InputLayer": {"input_shape": "shape", "batch_input_shape": "batch_shape"},
    "activations.relu": {"alpha": "negative_slope"},
    "utils.to_categorical": {"y": "x"},
}

TENSORFLOW_KEYWORDS = {
    **dict.fromkeys(("dim", "dimension", "reduction_indices", "squeeze_dims"), "axis"),
    "keep_dims": "keepdims",
}

RENAMED_IN_KERAS_3 = {"backend.random_binomial": "backend.random_bernoulli"}

# The back-end functions that `keras.ops` computes alike. The others stay in `tf.keras.backend`.
_SAME_IN_OPS = (
    "abs all any argmax argmin cast clip concatenate cos equal exp expand_dims greater greater_equal less "
    "less_equal log max maximum mean min minimum not_equal ones_like prod reshape round sigmoid sign sin "
    "softmax softplus square squeeze stack std stop_gradient sum tanh var zeros_like "
    "cumsum dot relu softsign sqrt transpose"
)

BACKEND_TO_OPS = {
    **{name: name for name in _SAME_IN_OPS.split()},
    **dict.fromkeys(("eval", "get_value"), "convert_to_numpy"),
    "flatten": "ravel",
    "pow": "power",
    "permute_dimensions": "transpose",
}

# tf.train's class -> Keras's, its parameters' new names, and the defaults that differ.
TF_TRAIN_OPTIMIZERS: dict[str, tuple[str, dict[str, str], dict[str, float]]] = {
    "GradientDescentOptimizer": ("SGD", {}, {}),
    "MomentumOptimizer": ("SGD", {"momentum": "momentum", "use_nesterov": "nesterov"}, {}),
    "AdamOptimizer": (
        "Adam",
        {"beta1": "beta_1", "beta2": "beta_2", "epsilon": "epsilon"},
        {"epsilon": 1e-8},
    ),
    "AdadeltaOptimizer": ("Adadelta", {"rho": "rho", "epsilon": "epsilon"}, {"epsilon": 1e-8}),
    "AdagradOptimizer": ("Adagrad", {"initial_accumulator_value": "initial_accumulator_value"}, {}),
}

OBJECTIVES_RENAMED_IN_KERAS_3 = {"logcosh": "log_cosh", "kullback_leibler_divergence": "kl_divergence"}

KEPT = "compat_callbacks.kept"
KEPT_FOR_TF_KERAS = f"{KEPT}.tf_keras"
KEPT_IN_PLACE_OF = {
    path.rpartition(".")[2]: path
    for path in (
        *(f"layers.{name}" for name in ("BatchNormalization", "Bidirectional", "UpSampling2D")),
        *(f"layers.{name}" for name in ("LSTM", "GRU", "SimpleRNN", "RNN", "ConvLSTM2D", "TimeDistributed")),
        "callbacks.EarlyStopping",
        "callbacks.ModelCheckpoint",
        "models.load_model",
        *(
            f"optimizers.{name}"
            for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam")
        ),
        "preprocessing.image.ImageDataGenerator",
    )
}
# What left the libraries whole, and lives on in a module of ours.
KEPT_MODULES = {
    "tensorflow.contrib.training.HParams": f"{KEPT}.hparams.HParams",
    "tensorflow.contrib.training.python.training.hparam": f"{KEPT}.hparams",
    "tensorflow.contrib.learn.python.learn.datasets.mnist": f"{KEPT}.mnist",
    "tensorflow.contrib.learn.datasets.mnist": f"{KEPT}.mnist",
    "tensorflow.examples.tutorials.mnist.input_data": f"{KEPT}.mnist",
}
