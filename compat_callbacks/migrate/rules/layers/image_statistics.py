"""The variance that batch normalization averages for images."""

import ast

from .. import Findings, Fix, Phase, Script, behaviours, idioms, rule

_OF_IMAGES = [
    f"{kind}{rank}D{ending}"
    for kind, ending in (("Conv", ""), ("Convolution", ""), ("Conv", "Transpose"), ("SeparableConv", ""))
    for rank in (2, 3)
]


def _may_have_images(script: Script) -> bool:
    if script.suspects(idioms.BATCH_NORM_AVERAGES):
        return True
    shapes = (call.value("input_shape", "shape") for call in script.calls("layers.", "Input"))
    written = (script.values.evident(shape) for shape in shapes if shape)
    return script.mentions(*_OF_IMAGES, "DepthwiseConv2D", "ConvLSTM2D") or any(
        isinstance(shape, ast.Tuple) and len(shape.elts) > 2 for shape in written
    )


@rule("keras3", Phase.KEPT_PARTS, keeps=behaviours.KERAS_2, mentions=("BatchNormalization",))
def fused_variance(script: Script) -> Findings:
    message = "in Keras 3 the averaged variance of images is smaller by 1/n, for n pixels in a batch"
    for call in script.stock_calls("layers.BatchNormalization") if _may_have_images(script) else ():
        is_idle = script.setting(call, "trainable") is False or script.setting(call, "fused") is False
        is_beyond_us = call.get("renorm", "synchronized") or isinstance(
            call.value("axis"), ast.List | ast.Tuple
        )
        if not is_idle and not is_beyond_us:
            fix = Fix(script).keep(call.node.func, "BatchNormalization")
            fix.default(call, {"debias": False, "sample_variance": False, "as_in_tensorflow_2": True})
            yield fix.finding(idioms.BATCH_NORM_AVERAGES, call.node, message)
