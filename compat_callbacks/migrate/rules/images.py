"""Image augmentation."""

from collections.abc import Iterator

from ...old_apis import idioms
from ..editing.findings import Finding, report
from ..registry import rule
from ..source.script import Script


@rule("compat")
def shift_axes(script: Script) -> Iterator[Finding]:
    for call in script.calls("preprocessing.image.ImageDataGenerator") if script.age.is_tf1 else ():
        ranges = (call.value(f"{side}_shift_range") for side in ("width", "height"))
        if len({found and script.source(found) for found in ranges}) > 1:
            message = "the two shift ranges now act on each other's axis"
            yield report(idioms.IMAGE_SHIFT_AXES, call.node, message)
