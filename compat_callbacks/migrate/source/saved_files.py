"""The calls that save and load models, and what is evident of their files' names."""

import ast

from .calls import Call
from .models import is_made_as_a_model, model_calls
from .script import Script
from .values import is_self

HDF5, NEW_WEIGHTS = (".h5", ".hdf5"), ".weights.h5"


def path_of(call: Call) -> ast.expr:
    """The call itself, if its path is hidden."""
    return call.value("filepath") or call.node


def ending_of(script: Script, call: Call) -> str:
    """As much of the end of the path as is evident."""
    return _ending(script, path_of(call))


def _ending(script: Script, node: ast.expr) -> str:
    match script.values.evident(node):
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=[*_, last]) | ast.BinOp(op=ast.Add() | ast.Div(), right=last):
            return _ending(script, last)
        case (
            ast.BinOp(op=ast.Mod(), left=template)
            | ast.Call(func=ast.Attribute(attr="format", value=template))
        ):
            return _ending(script, template)
        case ast.Call(args=[*_, last]) as call if script.name_of(call) == "os.path.join":
            return _ending(script, last)
    return ""


def model_saves(script: Script) -> list[Call]:
    methods = model_calls(script, "save", "filepath overwrite include_optimizer save_format")
    return [*methods, *script.calls("models.save_model")]


def weight_saves(script: Script) -> list[Call]:
    return _of_models(script, "save_weights", "filepath overwrite save_format")


def weight_loads(script: Script) -> list[Call]:
    return _of_models(script, "load_weights", "filepath by_name skip_mismatch")


def _of_models(script: Script, method: str, signature: str) -> list[Call]:
    calls = (call for call in script.method_calls(method, signature) if not script.reference(call.node.func))
    return [call for call in calls if not _is_the_programs_own(script, call)]


def checkpoints(script: Script, of_weights: bool) -> list[Call]:
    """One that may save either is in both lists."""
    calls = script.calls("callbacks.ModelCheckpoint")
    return [call for call in calls if _saves_only_weights(script, call) in (of_weights, ...)]


def _saves_only_weights(script: Script, call: Call) -> object:
    return (
        script.setting(call, "save_weights_only")
        if call.get("save_weights_only") or call.is_opaque
        else False
    )


def is_keras_own(script: Script, call: Call) -> bool:
    """False for an object of another library's class, as an agent, whose method may take other arguments."""
    if call.reference or is_made_as_a_model(script, call.receiver) or script.seen(call.node).ran:
        return True
    makers = (origin.func for origin in script.values.origins(call.receiver) if isinstance(origin, ast.Call))
    return not any(ast.unparse(maker).rpartition(".")[2][:1].isupper() for maker in makers)


def _is_the_programs_own(script: Script, call: Call) -> bool:
    """Whether it calls a wrapper's method of the same name, in which Keras's is called."""
    if call.name not in script.program.methods:
        return False
    origins = script.values.origins(call.receiver)
    makers = (script.values.definition(origin.func) for origin in origins if isinstance(origin, ast.Call))
    if is_self(call.receiver) or any(isinstance(maker, ast.ClassDef) for maker in makers):
        return True
    is_in_the_wrapper = getattr(script.scopes.scope_of(call.node), "name", "") == call.name
    return not (is_in_the_wrapper or is_made_as_a_model(script, call.receiver))
