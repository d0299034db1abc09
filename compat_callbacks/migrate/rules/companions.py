"""TensorBoard's ops and tensorflow-hub's modules."""

from ...old_apis.neighbours import HUB_NAMES, OLD_HUB, TENSORBOARD_SUMMARIES
from ...old_apis.recorded import below
from ..editing.relocation import Move, relocate
from . import Findings, Phase, Script, behaviours, idioms, report, rule

_SUMMARY = "tensorboard.summary"
_OPS = tuple(name for name in TENSORBOARD_SUMMARIES if not name.endswith("_pb"))


@rule("compat", Phase.NAMES, keeps=behaviours.TENSORFLOW_1)
def summary_ops(script: Script) -> Findings:
    return relocate(script, _to_version_1)


def _to_version_1(dotted: str) -> Move | None:
    if (name := below(dotted, _SUMMARY)) not in TENSORBOARD_SUMMARIES:
        return None
    return Move(
        f"{_SUMMARY}.v1.{name}", idioms.TENSORBOARD_SUMMARY, f"the old `{name}` is in `{_SUMMARY}.v1`"
    )


@rule("eager", keeps=behaviours.GRAPH_MODE)
def unwritten_summaries(script: Script) -> Findings:
    modules = [f"{_SUMMARY}.v1", *[_SUMMARY] * script.had(behaviours.TENSORFLOW_1)]
    for call in script.calls(*(f"{module}.{name}" for module in modules for name in _OPS)):
        yield report(
            idioms.GRAPH_SUMMARIES,
            call.node,
            "in eager mode this op is never written: call `tf.summary` in a callback",
        )


@rule("compat")
def hub_modules(script: Script) -> Findings:
    for reference in script.references:
        name = (below(reference.dotted, "tensorflow_hub") or "").partition(".")[0]
        if HUB_NAMES.fullmatch(name):
            message = f"`hub.{name}` is gone: use `hub.load`, or stay on `run` with {OLD_HUB}"
            yield report(idioms.HUB_MODULES, reference.node, message)
