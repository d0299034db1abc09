"""The parts of `tf.contrib` that live on elsewhere."""

from .recorded import TF_SLIM, below, join

V1 = "tensorflow.compat.v1"
_CELLS = f"{V1}:nn.rnn_cell"
PROJECTOR = "tensorboard.plugins.projector"


def names_in(module: str, names: str) -> dict[str, str]:
    return {name: f"{module}.{name}" if ":" in module else f"{module}:{name}" for name in names.split()}


# Module -> name -> `module:attribute`.
CONTRIB_NAMES = {
    "rnn": {
        **names_in(_CELLS, "BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell"),
        **names_in(_CELLS, "LSTMStateTuple MultiRNNCell RNNCell ResidualWrapper"),
        **names_in(f"{V1}:nn", "static_bidirectional_rnn static_rnn static_state_saving_rnn"),
    },
    "framework": {
        **names_in(f"{V1}:train", "create_global_step get_global_step get_or_create_global_step"),
        **names_in(f"{V1}:train", "init_from_checkpoint list_variables load_checkpoint load_variable"),
        **names_in(V1, "argsort is_tensor nest sort"),
    },
    "data": names_in(
        f"{V1}:data.experimental",
        "AUTOTUNE CsvDataset bucket_by_sequence_length choose_from_datasets copy_to_device group_by_window "
        "ignore_errors make_csv_dataset map_and_batch parallel_interleave prefetch_to_device "
        "sample_from_datasets shuffle_and_repeat unbatch",
    ),
    "eager": {
        **names_in(V1, "GradientTape custom_gradient enable_eager_execution executing_eagerly"),
        **names_in(f"{V1}:train", "Checkpoint CheckpointManager"),
        "Variable": "tensorflow:Variable",
        "defun": f"{V1}:function",
        "py_func": f"{V1}:py_function",
    },
    "distributions": names_in(
        f"{V1}:distributions",
        "Bernoulli Beta Categorical Dirichlet Exponential Gamma Laplace Multinomial Normal StudentT Uniform "
        "kl_divergence",
    ),
    "signal": names_in(f"{V1}:signal", "frame hann_window inverse_stft linear_to_mel_weight_matrix stft"),
    "util": names_in(V1, "make_ndarray make_tensor_proto"),
}

# Modules that the tf-slim package took over whole.
SLIM_MODULES = {
    "slim": "tf_slim",
    "layers": "tf_slim.layers",
    "framework": "tf_slim",
    "losses": "tf_slim.losses",
    "metrics": "tf_slim.metrics",
}


def successor(path: str) -> str | None:
    """The dotted name that has taken the place of `tf.contrib.PATH`."""
    if below(path, PROJECTOR) is not None:
        return path
    package, _, rest = path.partition(".")
    name, _, attributes = rest.partition(".")
    if target := CONTRIB_NAMES.get(package, {}).get(name):
        return join(target.replace(":", "."), attributes)
    if package == "slim" or (package in ("layers", "framework") and rest):
        return join("tf_slim", rest) if TF_SLIM.offers(rest) else None
    return None
