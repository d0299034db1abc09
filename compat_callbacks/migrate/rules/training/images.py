"""Image augmentation."""

from collections.abc import Iterator

from ....old_apis import behaviours, idioms
from ...editing.findings import Finding, Fix
from ...registry import Phase, rule
from ...source.script import Script

_GEOMETRY = ("width_shift_range", "height_shift_range", "rotation_range", "shear_range", "zoom_range")


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_PREPROCESSING)
def shift_axes(script: Script) -> Iterator[Finding]:
    for call in script.stock_calls("preprocessing.image.ImageDataGenerator"):
        ranges = filter(None, map(call.value, _GEOMETRY))
        if call.is_opaque or any(script.values.constant(found) != 0 for found in ranges):
            message = "its shifts, shear and zoom now act on the other axis"
            fix = Fix(script).keep(call.node.func, "ImageDataGenerator")
            yield fix.finding(idioms.IMAGE_SHIFT_AXES, call.node, message)
