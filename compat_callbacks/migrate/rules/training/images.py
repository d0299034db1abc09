"""Image augmentation."""

from .. import Findings, Phase, Script, behaviours, idioms, kept, rule

_GEOMETRY = ("width_shift_range", "height_shift_range", "rotation_range", "shear_range", "zoom_range")


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.KERAS_PREPROCESSING)
def shift_axes(script: Script) -> Findings:
    for call in script.stock_calls("preprocessing.image.ImageDataGenerator"):
        if call.is_opaque or any(script.given(call, name, unless=0) for name in _GEOMETRY):
            message = "its shifts, shear and zoom now act on the other axis"
            yield kept(script, call, idioms.IMAGE_SHIFT_AXES, message)
