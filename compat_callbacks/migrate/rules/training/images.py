"""Image augmentation."""

from .. import Findings, Phase, Script, behaviours, idioms, kept, rule

_GEOMETRY = ("width_shift_range", "height_shift_range", "rotation_range", "shear_range", "zoom_range")


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_PREPROCESSING)
def shift_axes(script: Script) -> Findings:
    for call in script.stock_calls("preprocessing.image.ImageDataGenerator"):
        ranges = filter(None, map(call.value, _GEOMETRY))
        if call.is_opaque or any(script.values.constant(found) != 0 for found in ranges):
            message = "its shifts, shear and zoom now act on the other axis"
            yield kept(script, call, idioms.IMAGE_SHIFT_AXES, message)
