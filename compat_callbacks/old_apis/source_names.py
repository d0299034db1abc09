"""Names that have left their module in `tensorflow.python`: module -> name -> `module:attribute`."""

from .contrib import V1, names_in

_SOURCE = "tensorflow.python"

MOVED_SOURCE_NAMES = {
    f"{_SOURCE}.framework.ops": names_in(
        V1, "IndexedSlices Tensor convert_to_tensor_or_indexed_slices register_tensor_conversion_function"
    ),
    f"{_SOURCE}.framework.graph_util": names_in(f"{V1}:graph_util", "convert_variables_to_constants"),
    f"{_SOURCE}.ops.array_ops": names_in(V1, "stack unstack"),
    f"{_SOURCE}.ops.control_flow_ops": names_in(V1, "Assert case cond switch_case while_loop"),
    f"{_SOURCE}.ops.nn": names_in(
        f"{V1}:nn", "bidirectional_dynamic_rnn dynamic_rnn raw_rnn static_rnn static_state_saving_rnn"
    ),
    f"{_SOURCE}.ops.random_ops": names_in(V1, "random_crop"),
    f"{_SOURCE}.ops.variable_scope": {"variable": f"{V1}:Variable"},
    f"{_SOURCE}.ops.variables": {"VariableV1": f"{V1}:Variable", **names_in(V1, "is_variable_initialized")},
    f"{_SOURCE}.training": {"training_ops": f"{_SOURCE}.ops.gen_training_ops"},
}
