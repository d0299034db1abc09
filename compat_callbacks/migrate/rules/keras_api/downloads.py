"""Where `get_file` unpacks an archive."""

from .. import Findings, Fix, Phase, Script, behaviours, idioms, rule


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2)
def unpacked_archives(script: Script) -> Findings:
    for call in script.calls("utils.get_file"):
        if any(script.given(call, keyword, unless=False) for keyword in ("untar", "extract")):
            fix = Fix(script).name_arguments(call, kept=2).keep(call.node.func, "get_file")
            message = "Keras 3 unpacks the archive into a folder of its own, and returns another path"
            yield fix.finding(idioms.UNPACKED_DOWNLOADS, call.node, message)
