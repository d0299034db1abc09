"""The least epsilon of the fused op that normalized images."""

from ....internals.fused import LEAST_FUSED_EPSILON
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_RAISED = f"for images, this `epsilon` was raised to {LEAST_FUSED_EPSILON}"


def _has_small_epsilon(script: Script, call: Call) -> bool:
    epsilon = script.setting(call, "epsilon")
    is_small = isinstance(epsilon, int | float) and epsilon < LEAST_FUSED_EPSILON
    return is_small and script.setting(call, "fused") is not False


@rule("compat", Phase.KEPT_PARTS, mentions=("BatchNormalization",))
def layers(script: Script) -> Findings:
    for call in script.calls("layers.BatchNormalization"):
        if not _has_small_epsilon(script, call) or not script.had(behaviours.FUSED_EPSILON_IN_LAYERS, call):
            continue
        if call.get("renorm", "virtual_batch_size", "adjustment", "fused_epsilon"):
            continue
        fix, switches = Fix(script), {"fused_epsilon": True}
        if not call.is_kept:
            fix.keep(call.node.func, "BatchNormalization")
            switches |= {"debias": False, "sample_variance": script.had(behaviours.SAMPLE_VARIANCE, call)}
            switches["as_in_tensorflow_2"] = not script.had(behaviours.FROZEN_WITH_BATCH_STATISTICS, call)
        yield fix.default(call, switches).finding(idioms.FUSED_EPSILON, call.node, _RAISED)


@rule("compat", keeps=behaviours.FUSED_EPSILON)
def functions(script: Script) -> Findings:
    for call in script.v1_calls(
        "nn.fused_batch_norm", "layers.batch_normalization", "layers.BatchNormalization"
    ):
        epsilon, inputs = call.value("epsilon"), call.value("inputs")
        if not epsilon or not _has_small_epsilon(script, call):
            continue
        if call.short_name == "fused_batch_norm":
            code = f"{LEAST_FUSED_EPSILON}"
        elif inputs and script.source(inputs).isidentifier():
            has_images = f"{script.source(inputs)}.shape.rank == 4"
            code = f"{LEAST_FUSED_EPSILON} if {has_images} else {script.source(epsilon)}"
        else:
            yield report(
                idioms.FUSED_EPSILON, call.node, f"{_RAISED}: pass that if it normalizes any, or --allow this"
            )
            continue
        fix = (
            Fix(script)
            .replace(epsilon, code)
            .because(call.node, "The fused op for images took no smaller epsilon")
        )
        yield fix.finding(idioms.FUSED_EPSILON, call.node, _RAISED)
