"""The parts of `tf.contrib` that live on elsewhere: module -> name -> `module:attribute`."""

_V1 = "tensorflow.compat.v1"
_CELLS = "tf_keras.api._v1.keras.__internal__.legacy.rnn_cell"


def _from(module: str, names: str) -> dict[str, str]:
    return {name: f"{module}.{name}" if ":" in module else f"{module}:{name}" for name in names.split()}


CONTRIB_NAMES = {
    "rnn": {
        **_from(_CELLS, "BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell"),
        **_from(_CELLS, "LSTMStateTuple MultiRNNCell RNNCell ResidualWrapper"),
        **_from(f"{_V1}:nn", "static_bidirectional_rnn static_rnn static_state_saving_rnn"),
    },
    "framework": {
        **_from(f"{_V1}:train", "create_global_step get_global_step get_or_create_global_step"),
        **_from(f"{_V1}:train", "init_from_checkpoint list_variables load_checkpoint load_variable"),
        **_from(_V1, "argsort is_tensor nest sort"),
    },
    "data": _from(
        f"{_V1}:data.experimental",
        "AUTOTUNE CsvDataset bucket_by_sequence_length choose_from_datasets copy_to_device group_by_window "
        "ignore_errors make_csv_dataset map_and_batch parallel_interleave prefetch_to_device "
        "sample_from_datasets shuffle_and_repeat unbatch",
    ),
    "eager": {
        **_from(_V1, "GradientTape custom_gradient enable_eager_execution executing_eagerly"),
        **_from(f"{_V1}:train", "Checkpoint CheckpointManager"),
        "Variable": "tensorflow.compat.v2:Variable",
        "defun": f"{_V1}:function",
        "py_func": f"{_V1}:py_function",
    },
    "distributions": _from(
        f"{_V1}:distributions",
        "Bernoulli Beta Categorical Dirichlet Exponential Gamma Laplace Multinomial Normal StudentT Uniform "
        "kl_divergence",
    ),
    "signal": _from(f"{_V1}:signal", "frame hann_window inverse_stft linear_to_mel_weight_matrix stft"),
    "util": _from(_V1, "make_ndarray make_tensor_proto"),
}

# Modules that the tf-slim package took over whole.
SLIM_MODULES = {"slim": "tf_slim", "layers": "tf_slim.layers", "framework": "tf_slim"}
