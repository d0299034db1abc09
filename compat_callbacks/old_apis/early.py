"""What TensorFlow had before 1.5 and then dropped. Paths are below `tensorflow`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .behaviours import ARGPARSE_FLAGS, BEFORE_1_0, DATA_IN_CONTRIB, Behaviour
from .recorded import below, join

# The same function or class under a name of 1.15.
RENAMED = {
    "mul": "multiply",
    "sub": "subtract",
    "neg": "negative",
    "inv": "reciprocal",
    "complex_abs": "abs",
    "batch_matmul": "matmul",
    "pack": "stack",
    "unpack": "unstack",
    "select": "where",
    "concat_v2": "concat",
    "split_v": "split",
    "merge_summary": "summary.merge",
    "merge_all_summaries": "summary.merge_all",
    "train.SummaryWriter": "summary.FileWriter",
    "train.SummaryWriterCache": "summary.FileWriterCache",
    "image.per_image_whitening": "image.per_image_standardization",
    "nn.rnn": "nn.static_rnn",
    "nn.bidirectional_rnn": "nn.static_bidirectional_rnn",
    "nn.state_saving_rnn": "nn.static_state_saving_rnn",
    "nn.seq2seq": "contrib.legacy_seq2seq",
    **{
        f"nn.rnn_cell.{name}Wrapper": f"contrib.rnn.{name}Wrapper"
        for name in ("Embedding", "InputProjection", "OutputProjection")
    },
    "python.ops.rnn.rnn": "nn.static_rnn",
    "python.ops.rnn.bidirectional_rnn": "nn.static_bidirectional_rnn",
    "python.ops.rnn_cell_impl._linear": "contrib.rnn.python.ops.core_rnn_cell._linear",
    "python.ops.seq2seq": "contrib.legacy_seq2seq",
    **{
        f"contrib.data.{name}": f"data.{name}"
        for name in ("Dataset", "FixedLengthRecordDataset", "Iterator", "TextLineDataset", "TFRecordDataset")
    },
}
# Names with no equal in 1.15, and what to do. `run` has code of its own for each.
REMOVED = {
    **{
        f"{kind}_summary": f"use `tf.compat.v1.summary.{kind}`, which puts the name scope before the tag"
        for kind in ("scalar", "histogram", "image", "audio")
    },
    **dict.fromkeys(
        ("nn.rnn_cell._linear", "python.ops.rnn_cell._linear"), "use a dense layer on the joined inputs"
    ),
}
# The modules whose rows outlived 0.12, with the releases that had them.
_LATER = {"contrib.data": DATA_IN_CONTRIB, "python.ops.rnn_cell_impl": ARGPARSE_FLAGS}


def known_part(path: str) -> str | None:
    """The row of the two tables that a path is, or is an attribute of."""
    parts = path.split(".")
    heads = (join(*parts[:end]) for end in range(1, len(parts) + 1))
    return next((head for head in heads if head in RENAMED or head in REMOVED), None)


def had_by(path: str) -> Behaviour:
    return _LATER.get(path.rpartition(".")[0], BEFORE_1_0)


@dataclass(frozen=True)
class EarlyCall:
    order: str = ""  # of the positional parameters in 0.12, by their names in 1.15
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def starts_with_axis(self) -> bool:
        """Then a call shows which order it has, as a project that was ported in part has both."""
        return self.order.startswith("axis ")


_TARGETS = {"targets": "labels"}
_SAMPLED = EarlyCall(
    "weights biases inputs labels num_sampled num_classes num_true sampled_values remove_accidental_hits "
    "partition_strategy name"
)
CALLS = {
    "concat": EarlyCall("axis values name", {"concat_dim": "axis"}),
    "split": EarlyCall(
        "axis num_or_size_splits value name", {"split_dim": "axis", "num_split": "num_or_size_splits"}
    ),
    "sparse_split": EarlyCall("axis num_split sp_input name"),
    "concat_v2": EarlyCall("values axis name"),
    "split_v": EarlyCall(
        "value num_or_size_splits axis num name", {"size_splits": "num_or_size_splits", "split_dim": "axis"}
    ),
    "select": EarlyCall(renamed={"t": "x", "e": "y"}),
    "batch_matmul": EarlyCall(
        "a b adjoint_a adjoint_b name", {"x": "a", "y": "b", "adj_x": "adjoint_a", "adj_y": "adjoint_b"}
    ),
    "nn.softmax_cross_entropy_with_logits": EarlyCall("logits labels dim name"),
    "nn.sparse_softmax_cross_entropy_with_logits": EarlyCall("logits labels name"),
    "nn.sigmoid_cross_entropy_with_logits": EarlyCall("logits labels name", _TARGETS),
    "nn.weighted_cross_entropy_with_logits": EarlyCall("logits labels pos_weight name", _TARGETS),
    "nn.log_poisson_loss": EarlyCall("log_input targets compute_full_loss name"),
    "nn.nce_loss": _SAMPLED,
    "nn.sampled_softmax_loss": _SAMPLED,
    "nn.ctc_loss": EarlyCall(
        "inputs labels sequence_length preprocess_collapse_repeated ctc_merge_repeated time_major"
    ),
}
# From 1.0 to 1.15, these refused positional arguments.
BY_KEYWORD_ONLY = tuple(path for path in CALLS if path.endswith("_with_logits") and "weighted" not in path)
# In 0.12, they made the tensor if they were given a shape.
FILLING_INITIALIZERS = {"zeros_initializer": "zeros", "ones_initializer": "ones"}

# The cells that make variables, and the place of their unused parameter `input_size`.
INPUT_SIZE_PLACES = {"BasicRNNCell": 1, "BasicLSTMCell": 2, "GRUCell": 1, "LSTMCell": 1}
CELL_MODULES = ("nn.rnn_cell", "contrib.rnn", "python.ops.rnn_cell")

FLAG_MODULES = ("flags", "app.flags", "python.platform.flags")
FLAG_NAMES = (
    *("FLAGS", "DEFINE_bool", "DEFINE_boolean", "DEFINE_float", "DEFINE_integer", "DEFINE_string"),
    *("mark_flag_as_required", "mark_flags_as_required"),
)


def member_of(modules: tuple[str, ...], path: str) -> str:
    """The name that a path takes from one of these modules. Otherwise it is empty."""
    return next(filter(None, (below(path, module) for module in modules)), "").partition(".")[0]
