"""The thousands of ops that mean today what they meant, at most with another name or order of parameters."""

import re

from ....old_apis.recorded import TENSORFLOW, Signature
from ....old_apis.renames import TENSORFLOW_KEYWORDS
from ....old_apis.tensorflow_names import SAME_RESULT
from .calls import Bound, Today

# They exist today, but only for a graph, or with other results.
_NOT_PLAIN = re.compile(
    r"Graph|Operation|gradients|hessians|import_graph_def|VariableAggregation|executing_eagerly"
    r"|(summary|queue|graph_util|saved_model|distribute|lookup|feature_column|tpu|lite)(\..*)?"
)
# Like SAME_RESULT, once the parameters below are renamed.
_ALSO_SAME = re.compile(
    r"nn\.(conv[123]d(_transpose)?|convolution|(depthwise|separable)_conv2d|(avg_|max_)?pool|crelu|nce_loss"
    r"|max_pool_with_argmax|sampled_softmax_loss|depth_to_space|space_to_depth|sufficient_statistics"
    r"|weighted_moments|weighted_cross_entropy_with_logits|sparse_softmax_cross_entropy_with_logits)"
    r"|math\.(bincount|confusion_matrix|count_nonzero|in_top_k|l2_normalize)|reverse_sequence"
    r"|image\.(crop_and_resize|draw_bounding_boxes)|io\.(decode_(csv|raw)|parse_(single_)?example)"
    r"|sparse\.(add|concat|reduce_(sum|max)|segment_\w+)|strings\.(length|substr|to_number|to_hash_bucket)"
    r"|debugging\.assert_\w+|random\.poisson|data\.(Dataset|(TextLine|TFRecord|FixedLengthRecord)Dataset)"
)
# Functions that are gone, and the one that took over.
_SUCCESSORS = {
    **{f"arg_{end}": f"arg{end}" for end in ("max", "min")},
    **{name: f"nn.{name}" for name in ("depth_to_space", "space_to_depth")},
    **dict.fromkeys(("extract_image_patches", "image.extract_image_patches"), "image.extract_patches"),
    "floor_div": "math.floordiv",
    "manip.reshape": "reshape",
    "multinomial": "random.categorical",
    "nn.softmax_cross_entropy_with_logits_v2": "nn.softmax_cross_entropy_with_logits",
    "py_func": "numpy_function",
    "set_random_seed": "random.set_seed",
    "VERSION": "version.VERSION",
}
# Each counts only where today's function lacks the old name.
_RENAMED = {
    **TENSORFLOW_KEYWORDS,
    **dict.fromkeys(("value", "tensor", "input_tensor", "string_tensor"), "input"),
    **dict.fromkeys(("rate", "dilation_rate"), "dilations"),
    **dict.fromkeys(("reduction_axes", "concat_dim"), "axis"),
    "batch_dim": "batch_axis",
    "box_ind": "box_indices",
    "filter": "filters",
    "ksizes": "sizes",
    "output_dtype": "dtype",
    "preferred_dtype": "dtype_hint",
    "seq_dim": "seq_axis",
    "targets": "labels",
    "t": "x",
    "msg": "message",
    "device_name_or_function": "device_name",
}
# They never changed a result. The strategy mattered only for a variable in shards.
_WITHOUT_EFFECT = ("use_cudnn_on_gpu", "optimize", "validate_indices", "verify_shape", "partition_strategy")


def old_names(path: str) -> list[str]:
    """All that TensorFlow 1 called the same object, this one first."""
    names = (name.removeprefix("compat.v1.") for name in TENSORFLOW.all_names(f"compat.v1.{path}"))
    return list(dict.fromkeys([path, *names]))


def old_signature(path: str) -> Signature | None:
    return TENSORFLOW.signature(f"compat.v1.{path}")


def is_unchanged(path: str, new: str) -> bool:
    return TENSORFLOW.first_name(f"compat.v1.{path}") == TENSORFLOW.first_name(new)


def successor(path: str) -> str | None:
    """Today's path of something that computes the same."""
    names = old_names(path)
    if f"compat.v1.{path}" not in TENSORFLOW or any(map(_NOT_PLAIN.fullmatch, names)):
        return None
    if replaced := next((_SUCCESSORS[name] for name in names if name in _SUCCESSORS), None):
        return replaced
    is_listed = any(SAME_RESULT.fullmatch(name) or _ALSO_SAME.fullmatch(name) for name in names)
    ending = path.rpartition(".")[2]
    for new in sorted(names, key=lambda name: (name != path, not name.endswith(ending), len(name))):
        if new in TENSORFLOW and (
            is_listed or is_unchanged(path, new) or old_signature(path) == TENSORFLOW.signature(new)
        ):
            return new
    return None


def respelt(call: Bound, new: str) -> Today:
    today = TENSORFLOW.signature(new) or Signature()
    call.drop(" ".join(name for name in _WITHOUT_EFFECT if name not in today))
    return call.respelt(f"tf.{new}", today, _RENAMED)
