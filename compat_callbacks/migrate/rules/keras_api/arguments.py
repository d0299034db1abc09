"""Arguments in Keras's API that moved, were renamed or went, as the recorded signatures show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ....old_apis.idioms import Idiom
from ....old_apis.recorded import KERAS_3, TF_KERAS, Api, Signature
from ....old_apis.renames import PARAMETERS_RENAMED_IN_KERAS_3, RENAMED_PARAMETERS, TOLERATED_PARAMETERS
from .. import Call, Findings, Fix, Phase, Script, behaviours, dropped, idioms, report, rule


@dataclass(frozen=True)
class _Target:
    title: str
    api: Api
    renamed: Mapping[str, Mapping[str, str]]
    accepted: tuple[str, ...]  # through `**kwargs`
    idle: tuple[str, ...]  # refused, and without an effect on results
    refused: Mapping[str, str]  # keyword -> advice, for those that no signature shows
    rename_idiom: Idiom
    removal_idiom: Idiom


_TF_KERAS = _Target(
    "tf-keras",
    TF_KERAS,
    {**RENAMED_PARAMETERS, **TOLERATED_PARAMETERS},
    accepted=(
        *("period", "implementation", "batch_shape", "batch_input_shape"),
        *("include_optimizer", "signatures", "document_count", "causal"),
    ),
    idle=("wait_time",),
    refused={},
    rename_idiom=idioms.RENAMED_KEYWORDS,
    removal_idiom=idioms.REMOVED_API,
)
_KERAS_3 = _Target(
    "Keras 3",
    KERAS_3,
    PARAMETERS_RENAMED_IN_KERAS_3,
    accepted=(
        "on_batch_begin",
        "on_batch_end",
        "name",
        "trainable",
        "input_length",
        "implementation",
        "normalize",
        "period",
        "save_format",
    ),
    idle=("fused",),
    refused={
        "causal": "pass `use_causal_mask=True` when you call the layer",
        "write_grads": "use `compat_callbacks.TensorBoardV2`",
    },
    rename_idiom=idioms.KERAS3_ARGUMENTS,
    removal_idiom=idioms.KERAS3_ARGUMENTS,
)


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def for_tf_keras(script: Script) -> Findings:
    for call in _keras_calls(script):
        yield from _compare(script, call, _TF_KERAS)


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2)
def for_keras3(script: Script) -> Findings:
    for call in _keras_calls(script):
        yield from _compare(script, call, _KERAS_3)


@rule("keras3", Phase.NAMES)
def refused_by_keras3(script: Script) -> Findings:
    for call in (call for call in _keras_calls(script) if call.name.startswith(("layers.", "callbacks."))):
        today = KERAS_3.signature(call.name) or Signature()
        for argument in call.arguments:
            name = argument.name or ""
            if name not in _KERAS_3.refused or name in today or name in _KERAS_3.renamed.get(call.name, {}):
                continue
            message = f"Keras 3 raises an error for `{name}=`: {_KERAS_3.refused[name]}"
            yield report(idioms.KERAS3_ARGUMENTS, argument.value, message)


def _keras_calls(script: Script) -> Iterator[Call]:
    """All but those with rules of their own."""
    for call in script.calls():
        is_v1_board = call.name == "callbacks.TensorBoard" and script.had(behaviours.KERAS_OF_TENSORFLOW_1)
        is_of_keras = call.is_kept or (call.reference and call.reference.keras)
        if is_of_keras and not is_v1_board and not call.name.startswith("optimizers."):
            yield call


def _compare(script: Script, call: Call, target: _Target) -> Findings:
    today = target.api.signature(call.name)
    if not today or not (today.positional or today.keywords):
        return
    renamed = target.renamed.get(call.name, {})
    displaced = False
    for argument in call.arguments:
        name = argument.name or ""
        new = renamed.get(name, name)
        is_accepted = new in today or new in target.accepted
        fix = Fix(script)
        if argument.is_positional and not displaced:
            heir = next(iter(today.positional[argument.index :]), None)
            if not name or heir == new or (heir and not is_accepted and heir not in call.signature):
                continue  # the same parameter, perhaps under a new name
            displaced = True
        if name in target.idle and name not in today:
            yield dropped(script, call, argument, target.removal_idiom, f"{target.title} has no `{name}=`")
        elif not is_accepted and name in call.signature and name not in target.refused:
            message = (
                f"`{call.short_name}` has no `{name}` in {target.title}: "
                "leave it out, and do its work yourself if it had any"
            )
            yield report(target.removal_idiom, argument.value, message)
        elif argument.is_positional and name:
            message = f"in {target.title}, `{call.short_name}` takes its arguments in another order"
            yield fix.change(call, argument, new).finding(idioms.ARGUMENT_ORDER, call.node, message)
        elif new != name:
            message = f"`{name}=` is `{new}=` in {target.title}"
            yield fix.change(call, argument, new).finding(target.rename_idiom, argument.value, message)
