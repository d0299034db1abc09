"""What the old calls and objects give, as far as that decides when they run."""

PLACEHOLDERS = ("placeholder", "sparse_placeholder")
WEIGHT_LISTS = (
    "trainable_variables",
    "global_variables",
    "all_variables",
    "model_variables",
    "get_collection",
    "get_collection_ref",
    "contrib.slim.get_variables",
    "contrib.slim.get_trainable_variables",
    "contrib.slim.get_model_variables",
    "contrib.framework.get_variables",
    "contrib.framework.get_trainable_variables",
)
GONE = {"session", "graph", "scope", "config", "init"}
HOLDING = {"cell", "optimizer", "layer"}
MODES = (
    "reset_default_graph",
    "disable_eager_execution",
    "disable_v2_behavior",
    "disable_resource_variables",
)
MUTATORS = ("append", "extend", "insert", "update", "add", "pop", "remove", "reverse", "setdefault")
OF_TENSORS = (*PLACEHOLDERS, *WEIGHT_LISTS, "placeholder_with_default", "add_to_collection", "gradients")
# These work on a tensor, and give something that Python holds.
OUTSIDE = ("train.Saver", "summary.FileWriter", "train.global_step", "variables_initializer")
NEVER_TENSORS = (
    "logging.",
    "gfile.",
    "io.gfile.",
    "flags.",
    "app.",
    "data.",
    "test.",
    "errors.",
    "python_io.",
    "set_random_seed",
    "train.latest_checkpoint",
    "train.get_checkpoint_state",
    "device",
)
