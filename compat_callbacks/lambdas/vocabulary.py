"""All that a formula may name: functions that compute and do nothing else. Saved models rely on each."""

import re

_BACKEND = """
    abs all any arange argmax argmin batch_dot batch_flatten bias_add binary_crossentropy cast
    cast_to_floatx categorical_crossentropy clip concatenate constant conv1d conv2d cos ctc_batch_cost cumprod
    cumsum dot dropout dtype elu epsilon equal exp expand_dims flatten floatx gather greater greater_equal
    hard_sigmoid image_data_format in_test_phase in_train_phase int_shape l2_normalize less less_equal log
    logsumexp max maximum mean min minimum ndim not_equal one_hot ones_like permute_dimensions pool2d pow prod
    random_binomial random_normal random_uniform relu repeat repeat_elements reshape resize_images reverse
    round shape sigmoid sign sin softmax softplus softsign sparse_categorical_crossentropy spatial_2d_padding
    spatial_3d_padding sqrt square squeeze stack std stop_gradient sum switch tanh temporal_padding tile
    transpose truncated_normal var zeros_like
"""
_MATH = """
    abs acos add add_n argmax argmin asin atan atan2 ceil cos cumprod cumsum divide equal erf exp expm1 floor
    floordiv greater greater_equal less less_equal log log1p logical_and logical_not logical_or maximum
    minimum mod multiply negative not_equal pow reciprocal reduce_all reduce_any reduce_logsumexp reduce_max
    reduce_mean reduce_min reduce_prod reduce_sum round rsqrt scalar_mul sigmoid sign sin sqrt square
    squared_difference subtract tan tanh truediv
"""
_TENSORFLOW = """
    bool float16 float32 float64 int32 int64 uint8 newaxis boolean_mask broadcast_to cast clip_by_norm
    clip_by_value concat constant convert_to_tensor depth_to_space div einsum expand_dims eye fill gather
    gather_nd identity matmul norm one_hot ones ones_like pad random_normal random_uniform range reshape
    reverse roll sequence_mask shape size slice space_to_depth split squeeze stack stop_gradient strided_slice
    tensordot tile to_float to_int32 transpose unstack where zeros zeros_like
"""
_NETWORKS = """
    avg_pool bias_add conv2d depth_to_space elu l2_normalize leaky_relu local_response_normalization
    log_softmax lrn max_pool moments relu relu6 selu sigmoid softmax softplus softsign space_to_depth swish
    tanh top_k
"""
_IMAGES = """
    ResizeMethod.AREA ResizeMethod.BICUBIC ResizeMethod.BILINEAR ResizeMethod.NEAREST_NEIGHBOR central_crop
    crop_to_bounding_box flip_left_right flip_up_down grayscale_to_rgb hsv_to_rgb per_image_standardization
    resize resize_area resize_bicubic resize_bilinear resize_image_with_crop_or_pad resize_images
    resize_nearest_neighbor rgb_to_grayscale rgb_to_hsv rgb_to_yuv
"""
# What tf.keras 1.15 wrapped in a `TensorFlowOpLayer`.
_OPS = """
    Abs Add AddN AddV2 All Any ArgMax ArgMin AvgPool BatchMatMul BatchMatMulV2 BiasAdd BroadcastTo Cast Ceil
    ConcatV2 Conv2D Cos Cumsum DepthToSpace Elu Equal Erf Exp ExpandDims Fill Floor FloorDiv FloorMod GatherNd
    GatherV2 Greater GreaterEqual Identity LRN LeakyRelu Less LessEqual Log Log1p LogSoftmax LogicalAnd
    LogicalNot LogicalOr MatMul Max MaxPool Maximum Mean Min Minimum MirrorPad Mul Neg NotEqual OneHot Pack
    Pad PadV2 Pow Prod Range RealDiv Reciprocal Relu Relu6 Reshape ResizeBicubic ResizeBilinear
    ResizeNearestNeighbor ReverseV2 Round Rsqrt Select SelectV2 Selu Shape Sigmoid Sign Sin Slice Softmax
    Softplus SpaceToDepth Split SplitV Sqrt Square SquaredDifference Squeeze StopGradient StridedSlice Sub Sum
    Tanh Tile Transpose Unpack ZerosLike
"""
# `tf2` is TensorFlow 2, where many of the same names mean something else. These modules of it only compute.
_MODULES_OF_2 = re.compile(r"tf2\.(bitwise|image|linalg|math|nn|signal|strings)\.[a-z]\w*")
_TENSORFLOW_2 = """
    argsort batch_to_space bfloat16 complex complex64 dtypes.complex ensure_shape floor int8 int16 linspace
    meshgrid rank repeat reverse_sequence scatter_nd searchsorted sort space_to_batch space_to_batch_nd
    tensor_scatter_nd_add tensor_scatter_nd_update truncatediv unique
"""
# Keras 2 saved these operator layers under their names in TensorFlow 1.
_LISTED_UNDER_1 = "floor_div nn.embedding_lookup nn.fused_batch_norm"
_NUMBERS = "ceil e exp floor log pi sqrt"
_GROUPS = {
    "K.": _BACKEND,
    "tf.": f"{_MATH} {_TENSORFLOW} {_LISTED_UNDER_1}",
    "tf2.": f"{_MATH} {_TENSORFLOW} {_TENSORFLOW_2}",
    "tf2.image.ResizeMethod.": "AREA BICUBIC BILINEAR GAUSSIAN LANCZOS3 LANCZOS5 NEAREST_NEIGHBOR",
    "tf2.random.": "categorical normal truncated_normal uniform",
    "tf.math.": f"{_MATH} l2_normalize reduce_std reduce_variance softmax top_k",
    "tf.nn.": _NETWORKS,
    "tf.image.": _IMAGES,
    "tf.linalg.": "diag diag_part l2_normalize matmul norm",
    "tf.random.": "normal uniform",
    "tf.raw_ops.": _OPS,
    "np.": f"{_NUMBERS} array asarray float32 float64 int32 int64 newaxis prod",
    "math.": _NUMBERS,
    # `old_div` is Python 2's `/`, which rounds whole numbers down.
    "": "abs float int len list max min old_div sum tuple",
}
NAMES = frozenset(prefix + name for prefix, names in _GROUPS.items() for name in names.split())
ROOTS = frozenset({"keras", *(name.partition(".")[0] for name in NAMES)})
# Of tensors and shapes.
ATTRIBUTES = ("shape", "dtype", "ndims", "value", "_keras_shape")
METHODS = ("get_shape", "as_list")

# How scripts spelt the modules, longest first.
_SPELLINGS = {
    "tensorflow.python.keras.backend": "K",
    "tensorflow.compat.v1": "tf",
    "tf.compat.v1": "tf",
    "tf2.compat.v1": "tf",
    "tf.compat.v2": "tf2",
    "tf2.compat.v2": "tf2",
    "tf2.keras.backend": "K",
    "tf.keras.backend": "K",
    "keras.backend.tensorflow_backend": "K",
    "keras.backend": "K",
    "tf_keras.src.backend": "K",
    "tf_keras.backend": "K",
    "K.tensorflow_backend": "K",
    "K.tf": "tf",
    "tensorflow": "tf",
    "numpy": "np",
    "ktf": "tf",
    **dict.fromkeys(("__python2__.divide", "python2.divide"), "old_div"),
    **dict.fromkeys(("backend", "k", "KB", "kb"), "K"),
}


def is_known(dotted: str) -> bool:
    return dotted in NAMES or bool(_MODULES_OF_2.fullmatch(dotted))


def usual_spelling(dotted: str) -> str:
    """`K.sum` for `tf.keras.backend.sum`."""
    for spelling, usual in _SPELLINGS.items():
        if f"{dotted}.".startswith(f"{spelling}."):
            return usual_spelling(usual + dotted.removeprefix(spelling))
    return dotted


def is_module(dotted: str) -> bool:
    return usual_spelling(dotted).partition(".")[0] in ("K", "tf", "tf2", "np", "math", "keras")
