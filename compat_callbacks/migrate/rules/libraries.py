"""What changed in TensorFlow's neighbours."""

from collections.abc import Iterator

from ...old_apis import idioms
from ..editing.findings import Finding, report
from ..registry import rule
from ..source.script import Script


@rule("compat")
def changed_calls(script: Script) -> Iterator[Finding]:
    for call in script.calls("h5py.File"):
        if len(call.node.args) < 2 and not call.get("mode") and not call.is_opaque:
            yield report(idioms.H5PY_2, call.node, "`h5py.File` with no mode is now read-only: give the mode")
    for call in script.calls("yaml.load", "yaml.load_all"):
        if len(call.node.args) < 2 and not call.get("Loader") and not call.is_opaque:
            yield report(idioms.YAML_LOADER, call.node, f"`{call.name}` needs a `Loader`")
