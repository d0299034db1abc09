"""What is gone, or works in graph mode only, with the way forward."""

KERAS_ADVICE = {
    "utils.multi_gpu_model": "build and compile the model in the scope of a `tf.distribute.MirroredStrategy`",
    "utils.HDF5Matrix": "pass h5py's data sets in a `Sequence`",
    "utils.print_summary": "call `model.summary()`",
}

GONE_FROM_LAYERS = {
    "get_output_at": "keep the tensor that the call returned",
    "get_input_at": "keep the tensor that the call was given",
}

SESSION_FUNCTIONS = ("backend.get_session", "backend.set_session")

GRAPH_ONLY = (
    *("Session", "InteractiveSession", "get_default_session", "get_default_graph", "gradients"),
    *("placeholder", "placeholder_with_default", "sparse_placeholder", "summary.merge", "summary.merge_all"),
    *("train.Saver", "train.Supervisor", "train.MonitoredTrainingSession", "train.import_meta_graph"),
    *("train.MonitoredSession", "train.SingularMonitoredSession", "train.SessionManager"),
    *("train.export_meta_graph", "saved_model.simple_save", "saved_model.builder.SavedModelBuilder"),
    *("train.start_queue_runners", "train.QueueRunner", "data.make_initializable_iterator"),
    *(f"train.{kind}input_producer" for kind in ("", "string_", "slice_", "range_")),
    *(f"train.{kind}batch{join}" for kind in ("", "shuffle_", "maybe_") for join in ("", "_join")),
    *(f"{kind}Reader" for kind in ("TFRecord", "TextLine", "WholeFile", "FixedLengthRecord")),
    *(f"metrics.{name}" for name in ("auc", "precision", "recall", "mean", "mean_iou")),
    *("hessians", "add_check_numerics_ops"),
)

# The modules of Keras's insides, and private members, each with what to do instead.
INTERNAL_MODULES = ("engine", "legacy", "backend.common", "backend.tensorflow_backend._")
GONE_INTERNALS = {
    "metrics_tensors": "call `add_metric` before `compile`",
    "_per_input_losses": "keep track of the losses yourself",
    "_uses_learning_phase": "take `training=` in `call`",
    "uses_learning_phase": "the learning phase is always fed",
    "input_masks": "take `mask=` in `call`",
    "output_masks": "call `compute_mask`",
    "_collected_trainable_weights": "use `trainable_weights`",
}
GONE_INTERNALS_IN_KERAS_3 = {
    "inbound_nodes": "keep the tensors that the layer was called with",
    "outbound_nodes": "keep the tensors that the layer returned",
}

FUNCTION_MAKERS = ("_make_predict_function", "_make_train_function", "_make_test_function")
GRAPH_MODEL_MEMBERS = (
    *("total_loss", "_feed_inputs", "_feed_targets", "_feed_sample_weights"),
    *FUNCTION_MAKERS,
)

USE_TENSORS = "compute with tensors directly, and read them with `.numpy()`"

_USE_SUMMARIES = "write the value from a callback, with `tf.compat.v2.summary`"

# What `run --mode eager` refuses: module -> name -> what to do instead.
REFUSED_IN_EAGER_MODE = {
    "tensorflow": {
        **dict.fromkeys(
            ("placeholder", "placeholder_with_default", "sparse_placeholder"), "pass arrays to a function"
        ),
        **dict.fromkeys(("gradients", "hessians"), "use `tf.GradientTape`"),
        **dict.fromkeys(("disable_eager_execution", "disable_v2_behavior"), "remove the call"),
        "InteractiveSession": USE_TENSORS,
    },
    # Run eagerly, these log nothing and say nothing.
    "tensorflow.summary": dict.fromkeys(
        ("scalar", "histogram", "image", "audio", "text", "tensor_summary", "merge", "merge_all"),
        _USE_SUMMARIES,
    ),
    "tensorflow.train": dict.fromkeys(
        ("MonitoredSession", "MonitoredTrainingSession", "Supervisor"), USE_TENSORS
    ),
}

# The hooks whose logs lost `size` and `batch`.
BATCH_HOOKS = ("on_batch_begin", "on_batch_end", "on_train_batch_begin", "on_train_batch_end")
