"""The format of saved models and weights, which now follows from the file's name."""

import ast

from ...source.models import fit_calls, model_calls
from .. import Call, Findings, Fix, Script, behaviours, dropped, idioms, report, rule

_HDF5 = (".h5", ".hdf5")


def _ending(script: Script, node: ast.expr) -> str:
    """As much of the end of a path as is evident."""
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


def _path(call: Call) -> ast.expr:
    return call.value("filepath") or call.node


def _model_saves(script: Script) -> list[Call]:
    return [*model_calls(script, "save", "filepath overwrite"), *script.calls("models.save_model")]


def _weight_saves(script: Script) -> list[Call]:
    return list(model_calls(script, "save_weights", "filepath overwrite save_format"))


def _checkpoints(script: Script, of_weights: bool) -> list[Call]:
    calls = script.calls("callbacks.ModelCheckpoint")
    return [call for call in calls if (script.setting(call, "save_weights_only") is True) == of_weights]


def _keep_hdf5(script: Script, saves: list[Call], checkpoints: list[Call]) -> Findings:
    message = "this wrote HDF5 whatever the name, and now does so only for .h5 and .hdf5"
    for call in (call for call in saves if not call.get("save_format") and not call.is_opaque):
        if not _ending(script, _path(call)).endswith(_HDF5):
            fix = Fix(script).add(call, "save_format", script.literal("h5"))
            yield fix.finding(idioms.SAVE_FORMAT, call.node, message)
    for call in checkpoints:
        ending = _ending(script, _path(call))
        if "." in ending and not ending.endswith(_HDF5):
            yield report(idioms.SAVE_FORMAT, _path(call), f"{message}: rename the file")


@rule("compat", keeps=behaviours.STANDALONE_KERAS)
def weights_format(script: Script) -> Findings:
    yield from _keep_hdf5(script, _weight_saves(script), _checkpoints(script, of_weights=True))


@rule("compat", keeps=behaviours.GRAPH_MODE, until="compat")
def new_format(script: Script) -> Findings:
    for call in (*_weight_saves(script), *_checkpoints(script, of_weights=True)):
        if _ending(script, _path(call)).endswith(".weights.h5"):
            message = "this ending now picks a format that graph mode cannot write: rename the file"
            yield report(idioms.SAVE_FORMAT, _path(call), message)


@rule("eager", keeps=behaviours.MODELS_AS_GRAPHS)
def model_format(script: Script) -> Findings:
    yield from _keep_hdf5(script, _model_saves(script), _checkpoints(script, of_weights=False))


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, until="eager")
def old_models(script: Script) -> Findings:
    """A file that the program saves itself will be written anew."""
    yield from _loads_of_old_files(script, "tf-keras", "--to tf-keras ")


@rule("keras3", keeps=behaviours.KERAS_2)
def keras2_models(script: Script) -> Findings:
    yield from _loads_of_old_files(script, "Keras 3", "")


def _loads_of_old_files(script: Script, target: str, option: str) -> Findings:
    saves = [*_model_saves(script), *_checkpoints(script, of_weights=False)]
    saved = {script.values.constant(_path(call)) for call in saves}
    is_saved_elsewhere = (
        not saves and script.context.is_in_project and script.mentions("save", "ModelCheckpoint")
    )
    for call in script.calls("models.load_model"):
        path = script.values.constant(_path(call))
        is_own = is_saved_elsewhere or (saved and (path is ... or path in saved or ... in saved))
        if not is_own:
            message = f"{target} may misread an old file: run `compat-callbacks convert {option}OLD NEW`"
            has_lambdas = option and any(script.calls("layers.Lambda"))
            yield report(
                idioms.LAMBDA_BYTECODE if has_lambdas else idioms.OLD_MODEL_FILES, call.node, message
            )


@rule("keras3", keeps=behaviours.KERAS_2, mentions=("Lambda",))
def lambdas(script: Script) -> Findings:
    for call in script.calls("models.load_model"):
        if not any(keyword.arg == "safe_mode" for keyword in call.node.keywords):
            message = "Keras 3 refuses to load a `Lambda`'s code: build the model and call `load_weights`"
            yield report(idioms.LAMBDA_BYTECODE, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def copied_lambdas(script: Script) -> Findings:
    functions = [call.value("function") for call in script.calls("layers.Lambda")]
    is_written_here = any(node and isinstance(script.values.evident(node), ast.Lambda) for node in functions)
    if is_written_here or (not functions and script.mentions("Lambda")):
        for call in script.calls("models.clone_model", "models.model_from_json"):
            if not call.get("clone_function"):
                message = "Keras 3 refuses to copy a `Lambda` of a `lambda`: build the model a second time"
                yield report(idioms.LAMBDA_BYTECODE, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def resumed(script: Script) -> Findings:
    trained = [call.receiver for call in (*fit_calls(script), *model_calls(script, "train_on_batch"))]
    origins = {origin for receiver in trained for origin in script.values.origins(receiver)}
    for call in script.calls("models.load_model"):
        is_compiled = script.setting(call, "compile") is not False
        if call.node in origins and is_compiled and not _ending(script, _path(call)).endswith(".keras"):
            message = "Keras 3 cannot go on with the optimizer of an .h5 file: save and load a .keras file"
            yield report(idioms.FILE_SUFFIXES, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def weight_files(script: Script) -> Findings:
    for call in script.method_calls("load_weights", "filepath"):
        ending = _ending(script, _path(call))
        is_evident = "." in ending or isinstance(script.values.constant(_path(call)), str)
        if is_evident and not ending.endswith((*_HDF5, ".keras")):
            yield report(
                idioms.FILE_SUFFIXES, _path(call), "Keras 3 loads weights only from .h5, .hdf5 or .keras"
            )


@rule("keras3", keeps=behaviours.KERAS_2)
def format_argument(script: Script) -> Findings:
    for call in (*_model_saves(script), *_weight_saves(script)):
        if argument := call.get("save_format"):
            yield dropped(
                script, call, argument, idioms.KERAS3_ARGUMENTS, "in Keras 3 the name sets the format"
            )


@rule("keras3")
def suffixes(script: Script) -> Findings:
    """Never rewritten: whatever reads the file has its name too."""
    demands = (
        (_model_saves(script), (".keras", *_HDF5)),
        (_checkpoints(script, of_weights=False), (".keras", ".h5")),
        ([*_weight_saves(script), *_checkpoints(script, of_weights=True)], (".weights.h5",)),
    )
    for calls, allowed in demands:
        for call in calls:
            ending = _ending(script, _path(call))
            is_whole = isinstance(script.values.constant(_path(call)), str)
            is_evidently_wrong = is_whole or ending.endswith((".hdf5", ".h5", ".ckpt", ".model"))
            if not ending.endswith(allowed) and (script.had(behaviours.KERAS_2) or is_evidently_wrong):
                message = f"in Keras 3 this file's name must end in {' or '.join(allowed)}"
                yield report(idioms.FILE_SUFFIXES, _path(call), message)
