"""What has changed in `tensorflow.python`, which scripts and `tf.contrib` imported from."""

from .contrib import V1, names_in

_SOURCE = "tensorflow.python"

# Module -> name -> `module:attribute`.
MOVED_SOURCE_NAMES = {
    f"{_SOURCE}.data.ops.dataset_ops": names_in(f"{V1}:data", "Options"),
    f"{_SOURCE}.data.ops.iterator_ops": {"IteratorV2": f"{_SOURCE}.data.ops.iterator_ops:OwnedIterator"},
    f"{_SOURCE}.distribute.distribute_lib": names_in(f"{V1}:distribute", "get_loss_reduction"),
    f"{_SOURCE}.distribute.input_lib": names_in(f"{_SOURCE}.distribute.v1.input_lib", "DatasetIterator"),
    f"{_SOURCE}.distribute.parameter_server_strategy": names_in(
        f"{V1}:distribute.experimental", "ParameterServerStrategy"
    ),
    f"{_SOURCE}.eager.function": {"defun": f"{V1}:function"},
    f"{_SOURCE}.feature_column.feature_column_lib": {
        "DenseFeatures": "tf_keras.api._v1.keras.layers:DenseFeatures",
        "SequenceFeatures": "tf_keras.api._v1.keras.experimental:SequenceFeatures",
    },
    f"{_SOURCE}.feature_column.feature_column_v2": {
        "FeatureColumn": f"{_SOURCE}.feature_column.feature_column_v2_types:FeatureColumn"
    },
    f"{_SOURCE}.framework.ops": {
        **names_in(V1, "IndexedSlices Tensor convert_to_tensor_or_indexed_slices"),
        **names_in(V1, "disable_tensor_equality enable_tensor_equality register_tensor_conversion_function"),
        **names_in(f"{_SOURCE}.framework.indexed_slices", "convert_n_to_tensor_or_indexed_slices"),
        "IndexedSlicesValue": f"{_SOURCE}.framework.indexed_slices:IndexedSlicesValue",
        "convert_to_tensor_v2": "tensorflow:convert_to_tensor",
    },
    f"{_SOURCE}.framework.graph_util": names_in(f"{V1}:graph_util", "convert_variables_to_constants"),
    f"{_SOURCE}.framework.graph_util_impl": names_in(f"{V1}:graph_util", "convert_variables_to_constants"),
    f"{_SOURCE}.framework.tensor_util": names_in(
        f"{_SOURCE}.ops.shape_util", "maybe_set_static_shape shape_tensor"
    ),
    f"{_SOURCE}.layers.layers": names_in(
        "tf_keras.api._v1.keras.__internal__.legacy.layers",
        "BatchNormalization InputSpec batch_normalization",
    ),
    f"{_SOURCE}.ops.array_ops": names_in(V1, "stack unstack"),
    f"{_SOURCE}.ops.control_flow_ops": names_in(V1, "Assert case cond switch_case while_loop"),
    f"{_SOURCE}.ops.math_ops": names_in(f"{V1}:math", "bessel_i0e bessel_i1e bincount"),
    f"{_SOURCE}.ops.nn": names_in(
        f"{V1}:nn", "bidirectional_dynamic_rnn dynamic_rnn raw_rnn static_rnn static_state_saving_rnn"
    ),
    f"{_SOURCE}.ops.nn_impl": names_in(f"{V1}:nn", "compute_average_loss scale_regularization_loss"),
    f"{_SOURCE}.ops.parallel_for": names_in(
        f"{_SOURCE}.ops.parallel_for.gradients", "batch_jacobian jacobian"
    ),
    f"{_SOURCE}.ops.random_ops": names_in(V1, "random_crop"),
    f"{_SOURCE}.ops.standard_ops": names_in(V1, "is_variable_initialized random_crop stack unstack"),
    f"{_SOURCE}.ops.variable_scope": {
        "variable": f"{V1}:Variable",
        **names_in(V1, "disable_resource_variables enable_resource_variables resource_variables_enabled"),
    },
    f"{_SOURCE}.ops.variables": {
        "RefVariable": f"{_SOURCE}.ops.ref_variable:RefVariable",
        "VariableV1": f"{V1}:Variable",
        **names_in(V1, "is_variable_initialized"),
    },
    f"{_SOURCE}.pywrap_tensorflow": {
        **names_in(f"{V1}:train", "NewCheckpointReader"),
        **names_in(f"{_SOURCE}.client._pywrap_events_writer", "EventsWriter"),
    },
    f"{_SOURCE}.saved_model.utils_impl": names_in(
        f"{_SOURCE}.saved_model.path_helpers",
        "get_assets_dir get_or_create_assets_dir get_or_create_variables_dir get_variables_dir "
        "get_variables_path",
    ),
    f"{_SOURCE}.training": {"training_ops": f"{_SOURCE}.ops.gen_training_ops"},
    f"{_SOURCE}.util.nest": {"is_sequence": f"{_SOURCE}.util.nest:is_nested"},
}

MOVED_SOURCE_MODULES = {
    f"{_SOURCE}.distribute.distribution_strategy_context": f"{_SOURCE}.distribute.distribute_lib",
    f"{_SOURCE}.pywrap_tensorflow_internal": f"{_SOURCE}.pywrap_tensorflow",
    f"{_SOURCE}.training.training_ops": f"{_SOURCE}.ops.gen_training_ops",
    **{
        f"{_SOURCE}.training.tracking.{old}": f"{_SOURCE}.{new}"
        for old, new in {
            "base": "trackable.base",
            "data_structures": "trackable.data_structures",
            "graph_view": "checkpoint.graph_view",
            "layer_utils": "trackable.layer_utils",
            "python_state": "trackable.python_state",
            "tracking": "trackable.autotrackable",
            "util": "checkpoint.checkpoint",
        }.items()
    },
}

# The modules that `tensorflow.python` itself offered, by folder.
LIFTED_SOURCE_MODULES = {
    name: f"{_SOURCE}.{folder}.{name}"
    for folder, names in {
        "eager": "context wrap_function",
        "framework": "common_shapes constant_op dtypes errors errors_impl graph_util random_seed "
        "sparse_tensor tensor_shape tensor_spec tensor_util",
        "lib.io": "file_io",
        "ops": "array_ops check_ops clip_ops control_flow_ops control_flow_util gen_array_ops gen_math_ops "
        "gen_nn_ops list_ops math_ops nn_ops random_ops resource_variable_ops rnn rnn_cell sparse_ops "
        "state_ops tensor_array_ops",
        "platform": "tf_logging",
        "util": "deprecation nest tf_inspect",
    }.items()
    for name in names.split()
}

_LAYERS = "tf_keras.src.legacy_tf_layers"
_LAYER_KINDS = ("base", "convolutional", "core", "pooling")
_CELLS = ("tf_keras.src.layers.rnn.legacy_cells", "tf_keras.src.layers.rnn.legacy_cell_wrappers")

# Modules whose classes are no longer the public ones of the same names -> where the public ones are.
SPLIT_SOURCE_MODULES = {
    **{f"{_SOURCE}.layers.{kind}": (f"{_LAYERS}.{kind}",) for kind in _LAYER_KINDS},
    f"{_SOURCE}.layers.layers": tuple(f"{_LAYERS}.{kind}" for kind in _LAYER_KINDS),
    f"{_SOURCE}.ops.rnn_cell": _CELLS,
    f"{_SOURCE}.ops.rnn_cell_impl": _CELLS,
}

# Single classes of that kind.
SPLIT_SOURCE_NAMES = {
    f"{_SOURCE}.data": names_in(
        f"{V1}:data", "Dataset FixedLengthRecordDataset TFRecordDataset TextLineDataset"
    ),
    f"{_SOURCE}.data.experimental": names_in(
        f"{V1}:data.experimental", "CsvDataset RandomDataset SqlDataset"
    ),
    f"{_SOURCE}.framework.device": names_in(V1, "DeviceSpec"),
    f"{_SOURCE}.layers.base": {"InputSpec": "tf_keras.layers:InputSpec"},
}

NO_TPU = "Old code runs on CPUs and GPUs only."

# What the old packages import but cannot use, with the way forward.
GONE_SOURCE_MODULES = {
    **{
        f"{_SOURCE}.tpu.{name}": NO_TPU
        for name in ("async_checkpoint", "session_support", "tpu_embedding", "tpu_embedding_gradient")
    },
    f"{_SOURCE}.data.experimental.ops.threadpool": "Set `tf.data.Options().threading`.",
    f"{_SOURCE}.eager.execution_callbacks": "Use `tf.debugging.enable_check_numerics`.",
    f"{_SOURCE}.profiler.profile_context": "Use `tf.profiler.Profiler`.",
    "tensorflow.tools.graph_transforms": "Use `optimize_for_inference_lib`.",
    "tensorflow_estimator.python.estimator.canned.boosted_trees": "Use TensorFlow Decision Forests.",
}
GONE_SOURCE_NAMES = {
    f"{_SOURCE}.data.experimental.ops.iterator_ops": {
        "CheckpointInputPipelineHook": "Save the iterator with `make_saveable_from_iterator`."
    },
    f"{_SOURCE}.framework.common_shapes": {"call_cpp_shape_fn": "Ops have their own shape functions."},
    f"{_SOURCE}.tpu.tpu_strategy_util": {"initialize_tpu_system": NO_TPU},
}
