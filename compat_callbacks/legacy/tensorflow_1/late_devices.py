"""Leaves the devices for the first session to create, so that its `gpu_options` count.

TensorFlow 2 keeps each traced function, such as that of `Dataset.map`, in the eager context. Starting that
creates the GPUs with default options, once for the whole process. So functions wait here until it starts.
"""

from typing import Any

from tensorflow.core.framework import function_pb2, graph_debug_info_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.eager.context import Context
from tensorflow.python.framework import c_api_util
from tensorflow.python.util.compat import as_str

from ...internals.patching import Function, around, wrap
from ...internals.private import private

# Serialized definitions, by name.
_waiting: dict[str, bytes] = {}


def _add_function_def(definition: Any) -> None:
    _waiting[definition.signature.name] = definition.SerializeToString()


def _add_c_function(function: Any) -> None:
    with c_api_util.tf_buffer() as buffer:
        pywrap_tf_session.TF_FunctionToFunctionDef(function, buffer)
        _add_function_def(function_pb2.FunctionDef.FromString(pywrap_tf_session.TF_GetBuffer(buffer)))


def _get_c_function(name: str | bytes) -> Any:
    function = pywrap_tf_session.TF_FunctionImportFunctionDef(_waiting[as_str(name)])
    return c_api_util.ScopedTFFunction(function, name)


_BEFORE_THE_START: dict[str, Function] = {
    "add_c_function": _add_c_function,
    "add_function_def": _add_function_def,
    "get_c_function": _get_c_function,
    "get_function_def": lambda name: function_pb2.FunctionDef.FromString(_waiting[as_str(name)]),
    "get_graph_debug_info": lambda name: graph_debug_info_pb2.GraphDebugInfo(),
    "has_function": lambda name: as_str(name) in _waiting,
    "remove_function": lambda name: _waiting.pop(as_str(name), None),
}


def _until_the_start(stand_in: Function) -> Function:
    def either(original: Function, context: Context, argument: Any) -> Any:
        return stand_in(argument) if context._context_handle is None else original(context, argument)

    return either


def apply() -> None:
    private(Context, "_handle")
    for name, stand_in in _BEFORE_THE_START.items():
        wrap(Context, name, _until_the_start(stand_in))

    @around(Context, "ensure_initialized")
    def start(original: Function, context: Context) -> None:
        original(context)
        while _waiting:
            context.add_function_def(function_pb2.FunctionDef.FromString(_waiting.popitem()[1]))
