"""Loading models and weights, which an older Keras or another script may have saved."""

import ast
import re

from ....old_apis.recorded import below
from ....old_apis.renames import KEPT, KEPT_FOR_TF_KERAS
from ....sources.scopes import start
from ...editing.findings import import_statement
from ...source.models import training_calls
from ...source.saved_files import (
    HDF5,
    NEW_WEIGHTS,
    checkpoints,
    ending_of,
    is_keras_own,
    model_saves,
    path_of,
    weight_loads,
)
from .. import Call, Finding, Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_LOAD_MODEL, _FROM_TEXT = "models.load_model", ("models.model_from_json", "models.model_from_yaml")
_WITHOUT_WEIGHTS = re.compile(
    "Input|Pool|Padding|Cropping|UpSampling|Dropout|Activation|Flatten|Reshape|Lambda|^[Cc]oncatenate|^[Aa]dd"
)
# As in `dense`, `dense_1`, and the beginnings of names that are worked out: `dense_` and `dense_%d`.
_LAYER_NAME = re.compile(r"(?P<stem>\w+?)(_\d+|(?P<open>_(%\w+|\{.*\})?))?")


def _kept_load(script: Script, call: Call, idiom: idioms.Idiom, message: str, **more: object) -> Finding:
    names = {argument.name for argument in call.arguments}
    if not is_keras_own(script, call) or not names <= {"filepath", "by_name", "skip_mismatch"}:
        return report(
            idiom, call.node, f"{message}: where this loads a Keras model, call `kept.load_weights`"
        )
    return (
        Fix(script).keep_method(call, "load_weights").default(call, more).finding(idiom, call.node, message)
    )


def _names_every_layer(script: Script) -> bool:
    layers = [call for call in script.calls("layers.") if not _WITHOUT_WEIGHTS.search(call.short_name)]
    makers = list(script.calls("Model", "Sequential", "applications.", _LOAD_MODEL, *_FROM_TEXT))
    has_other_layers = script.context.is_in_project or script.nodes(ast.ClassDef) or len(makers) != 1
    return bool(layers) and not has_other_layers and all(call.get("name") for call in layers)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS, mentions=("load_weights",))
def automatic_names(script: Script) -> Findings:
    message = "unnamed layers were numbered from 1 and now are from 0, so `by_name` would load the wrong ones"
    kinds = {word.lower() for word in (*script.program.words, *script.words) if word[0].isupper()}
    names = map(_LAYER_NAME.fullmatch, sorted(script.program.given_names))
    alike = [name for name in names if name and name["stem"].replace("_", "") in kinds]
    for call in weight_loads(script):
        if not script.given(call, "by_name", unless=False) or _names_every_layer(script):
            continue
        if any(name["open"] for name in alike):
            advice = "give each unnamed layer its old name, as in `name='dense_1'`"
            yield report(idioms.WEIGHTS_BY_NAME, call.node, f"{message}: {advice}")
        else:
            own = {"own_names": [name[0] for name in alike]} if alike else {}
            yield _kept_load(script, call, idioms.WEIGHTS_BY_NAME, message, numbered_from_one=True, **own)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.GRAPH_MODE, until="compat")
def new_format(script: Script) -> Findings:
    for call in weight_loads(script):
        if ending_of(script, call).endswith(NEW_WEIGHTS):
            yield _kept_load(script, call, idioms.SAVE_FORMAT, "this ending now stands for another format")


def _what_stock_gets_wrong(script: Script, call: Call) -> str | None:
    ending, program = ending_of(script, call), script.program
    if ending.endswith((NEW_WEIGHTS, ".keras")):
        return None
    if not ending.endswith(HDF5):
        return "Keras 3 raises an error for weights whose file's name does not end in .h5, .hdf5 or .keras"
    if script.given(call, "by_name", unless=False) and not _names_every_layer(script):
        return "Keras 3 has other automatic names for some layers, which `by_name` would leave untrained"
    if script.mentions("LSTM", "GRU", "CuDNNLSTM", "CuDNNGRU") and not _is_saved_before(script, call):
        return (
            "Keras 3 raises an error for the weights of cuDNN's layers in plain ones, and the other way round"
        )
    if program.freezes and (program.has_normalizing_application or script.mentions("BatchNormalization")):
        return "Keras 3 orders a frozen inner model's weights otherwise, and would mix them up"
    return None


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def weight_files(script: Script) -> Findings:
    for call in weight_loads(script):
        if message := _what_stock_gets_wrong(script, call):
            yield _kept_load(script, call, idioms.FILE_SUFFIXES, message)


def _is_saved_before(script: Script, load: Call) -> bool:
    """Whether the same run has surely written the file."""
    around, path = set(script.scopes.ancestors(load.node)), script.values.constant(path_of(load))
    calls = (
        *model_saves(script),
        *script.method_calls("save_weights"),
        *script.calls("callbacks.ModelCheckpoint"),
    )
    for call in (call for call in calls if start(call.node) < start(load.node)):
        statement = next(node for node in script.scopes.ancestors(call.node) if isinstance(node, ast.stmt))
        block = next(
            each
            for _, each in ast.iter_fields(script.parent(statement))
            if isinstance(each, list) and statement in each
        )
        paths = map(script.values.constant, (path_of(call), *call.node.args[1:2]))
        if isinstance(path, str) and path in paths and not around.isdisjoint(block):
            return True
    return False


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def model_files(script: Script) -> Findings:
    trained = {origin for call in training_calls(script) for origin in script.values.origins(call.receiver)}
    for call in script.stock_calls(_LOAD_MODEL):
        ending = ending_of(script, call)
        if ending.endswith(".keras"):
            yield from _unless_saved_here(script, call, "Keras 3", "")
        elif not _is_saved_before(script, call):
            message = "Keras 3 misreads a file that an older Keras saved, and refuses most names"
            yield kept(script, call, idioms.OLD_MODEL_FILES, message)
        elif not ending.endswith(HDF5):
            message = "Keras 3 raises an error unless this file's name ends in .keras, .h5 or .hdf5"
            yield kept(script, call, idioms.FILE_SUFFIXES, message)
        elif call.node in trained and script.setting(call, "compile") is not False:
            yield kept(
                script, call, idioms.FILE_SUFFIXES, "Keras 3 cannot go on with an .h5 file's optimizer"
            )


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, until="eager")
def old_models(script: Script) -> Findings:
    for call in script.calls(_LOAD_MODEL):
        yield from _unless_saved_here(script, call, "tf-keras", "--to tf-keras ")


def _unless_saved_here(script: Script, load: Call, target: str, option: str) -> Findings:
    """A file that the program saves itself will be written anew."""
    saves = [*model_saves(script), *checkpoints(script, of_weights=False)]
    saved, path = (
        {script.values.constant(path_of(call)) for call in saves},
        script.values.constant(path_of(load)),
    )
    is_saved_elsewhere = (
        not saves and script.context.is_in_project and script.mentions("save", "ModelCheckpoint")
    )
    if not (is_saved_elsewhere or (saved and (path is ... or path in saved or ... in saved))):
        advice = f"run `compat-callbacks convert {option}OLD NEW`, and load NEW"
        has_lambdas = option and any(script.calls("layers.Lambda"))
        idiom = idioms.LAMBDA_BYTECODE if has_lambdas else idioms.OLD_MODEL_FILES
        yield report(idiom, load.node, f"{target} may misread a file that an older Keras saved: {advice}")


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def parts_in_files(script: Script) -> Findings:
    """The script that saved the model need not be among the given ones."""
    imported = (dotted for _, _, dotted in script.imports())
    is_own = model_saves(script) or script.words & {"ModelCheckpoint", "to_json", "to_yaml"}
    if not is_own and all(below(dotted, KEPT) is None for dotted in imported):
        for call in list(script.calls(_LOAD_MODEL, *_FROM_TEXT))[:1]:
            fix = Fix(script)
            statement = import_statement(KEPT_FOR_TF_KERAS, fix.free_name("kept"))
            fix.after_imports(f"{statement}  # saved models may name its parts")
            message = (
                "a model that a migrated script saves may name kept parts, and loads only after their import"
            )
            yield fix.finding(idioms.PARTS_IN_FILES, call.node, message)


@rule("keras3", keeps=behaviours.KERAS_2, mentions=("Lambda",))
def lambdas(script: Script) -> Findings:
    for call in script.calls(_LOAD_MODEL):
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
