"""The parts of `tf.contrib`, and where they live on."""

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

_PLAIN_PARTS = """
    batching bayesflow checkpoint compiler constrained_optimization copy_graph crf cudnn_rnn
    data deprecated distribute distributions factorization feature_column framework graph_editor grid_rnn
    image input_pipeline integrate kernel_methods labeled_tensor layers learn legacy_seq2seq
    linear_optimizer lookup losses metrics mixed_precision model_pruning nn opt predictor proto
    quantization quantize resampler rnn seq2seq session_bundle signal slim solvers sparsemax staging
    stateless testing tfprof timeseries training util
"""
# The parts that `run` takes from 1.15's files -> the module that `tf.contrib` showed under that name.
ORIGINAL_PARTS = {
    **{part: part for part in _PLAIN_PARTS.split()},
    "eager": "eager.python.tfe",
    "optimizer_v2": "optimizer_v2.optimizer_v2_symbols",
    "receptive_field": "receptive_field.receptive_field_api",
    "recurrent": "recurrent.python.recurrent_api",
    "specs": "specs.python",
}
# tf-slim 1.1 still has these, but they use insides of TensorFlow that are gone.
FAILING_IN_TF_SLIM = (
    *("batch_norm", "optimize_loss", "multiply_gradients", "smart_cond", "constant_value"),
    *("rev_block", "RevBlock", "recompute_grad"),
)


def successor(path: str) -> str | None:
    """The dotted name that has taken the place of `tf.contrib.PATH`."""
    if below(path, PROJECTOR) is not None:
        return path
    package, _, rest = path.partition(".")
    name, _, attributes = rest.partition(".")
    if target := CONTRIB_NAMES.get(package, {}).get(name):
        return join(target.replace(":", "."), attributes)
    if package == "slim" or (package in ("layers", "framework") and rest):
        works = TF_SLIM.offers(rest) and rest.rpartition(".")[2] not in FAILING_IN_TF_SLIM
        return join("tf_slim", rest) if works else None
    return None
