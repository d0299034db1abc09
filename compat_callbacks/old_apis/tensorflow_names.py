"""TensorFlow 1's names, whether a script reaches them on `tf` or on `tf.compat.v1`."""

import functools
import re

from .recorded import TENSORFLOW, below

COMPAT_V1 = "tensorflow.compat.v1"
GRAPH_SWITCHES = ("disable_v2_behavior", "disable_eager_execution")
ITERATOR_MAKERS = ("make_one_shot_iterator", "make_initializable_iterator")
V1_ITERATORS = (*ITERATOR_MAKERS, "output_types", "output_shapes", "output_classes")
# Both versions have these with the same arguments, but only the old one's datasets have the `V1_ITERATORS`.
DATASET_SOURCES = re.compile(
    r"data\.(experimental\.)?(\w*Dataset|Counter|make_\w+_dataset|\w+_from_datasets)"
)
LEGACY_KERAS_VARIABLE = "TF_USE_LEGACY_KERAS"
# Functions with a new signature that compute the same whenever the arguments reach the same parameters.
SAME_RESULT = re.compile(
    r"(math\.|nn\.|linalg\.)?(reduce_\w+|argm..|(log_)?softmax|norm|moments|embedding_lookup)"
    r"|boolean_mask|constant|convert_to_tensor|device|expand_dims|gather(_nd)?|gradients|name_scope|pad"
    r"|(ones|zeros)_like|shape|size|squeeze|transpose|Variable|train\.Checkpoint"
)


def v1_name(dotted: str) -> str:
    """`Session` for `tensorflow.Session` and `tensorflow.compat.v1.Session`; empty outside TensorFlow."""
    return below(dotted, COMPAT_V1) or below(dotted, "tensorflow") or ""


@functools.cache
def means_something_else(path: str) -> bool:
    """Whether both TensorFlows have `tf.PATH`, with other arguments and results."""
    old, new = TENSORFLOW.signature(f"compat.v1.{path}"), TENSORFLOW.signature(path)
    return bool(old and new and old != new and not SAME_RESULT.fullmatch(path))
