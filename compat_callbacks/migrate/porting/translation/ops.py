"""The ops whose meaning changed, or that are gone."""

import ast
import functools

from ....old_apis.recorded import Signature
from . import plain
from .calls import Argument, Bound, Today, call_text
from .entries import renames, spells

_CASTS = {"float": "float32", "double": "float64", "int32": "int32", "int64": "int64"}
_RESIZES = {"bilinear": "Bilinear", "nearest_neighbor": "NearestNeighbor", "bicubic": "Bicubic"}


def rate_of(keep_prob: Argument) -> str:
    match keep_prob.node, keep_prob.text.partition("-")[2].strip():
        case ast.BinOp(ast.Constant(1), ast.Sub(), ast.Name() | ast.Attribute()), rate if rate:
            return rate
    return f"1 - {keep_prob.operand}"


@spells("nn.dropout")
def _dropout(call: Bound) -> Today:
    if not (keep_prob := call.take("keep_prob")):
        return plain.respelt(call, "nn.dropout")
    x = call.need("x").text
    rest = {name: call.text(name) for name in ("noise_shape", "seed", "name")}
    return Today(call_text("tf.nn.dropout", x, rate=rate_of(keep_prob), **rest))


@spells("nn.softmax_cross_entropy_with_logits")
def _softmax_cross_entropy(call: Bound) -> Today:
    name = "nn.softmax_cross_entropy_with_logits"
    if "labels" in call.left and not call.left["labels"].has_gradient:
        return plain.respelt(call, name)
    arguments = {
        "labels": f"tf.stop_gradient({call.need('labels').text})",
        "logits": call.need("logits").text,
    }
    return Today(call_text(f"tf.{name}", **arguments, axis=call.text("axis", "dim"), name=call.text("name")))


@spells("div", name="kept.divide")
def _div(call: Bound) -> Today:
    if any(isinstance(each.literal, float) or "float" in (each.dtype or "") for each in call.left.values()):
        return plain.respelt(call, "divide")
    call.drop("name")
    return call.respelt("kept.divide", Signature(("x", "y")))


@spells("where")
def _where(call: Bound) -> Today:
    condition, x = call.left.get("condition"), call.left.get("x")
    if x is None or x.rank == 1 or (condition and condition.rank not in (None, 1)):
        return plain.respelt(call, "where")
    call.drop("name")
    return call.respelt("kept.where", Signature(("condition", "x", "y")))


def _cast(dtype: str, call: Bound) -> Today:
    return Today(call_text("tf.cast", call.need("x").text, f"tf.{dtype}", name=call.text("name")))


for _old, _dtype in _CASTS.items():
    spells(f"to_{_old}")(functools.partial(_cast, _dtype))


@spells("nn.xw_plus_b")
def _xw_plus_b(call: Bound) -> Today:
    product = call_text("tf.matmul", call.need("x").text, call.need("weights").text)
    return Today(call_text("tf.nn.bias_add", product, call.need("biases").text, name=call.text("name")))


@spells("nn.relu_layer")
def _relu_layer(call: Bound) -> Today:
    return Today(f"tf.nn.relu({_xw_plus_b(call).text})")


@spells("batch_gather")
def _batch_gather(call: Bound) -> Today:
    params, indices = call.need("params").text, call.need("indices").text
    return Today(call_text("tf.gather", params, indices, batch_dims="-1", name=call.text("name")))


@spells("sparse_to_dense")
def _sparse_to_dense(call: Bound) -> Today:
    values = call.need("sparse_values")
    default = call.text("default_value") or "0"
    rest = {name: call.text(name) for name in ("sparse_indices", "output_shape", "validate_indices", "name")}
    return Today(
        call_text("tf.raw_ops.SparseToDense", **rest, sparse_values=values.text, default_value=default)
    )


@spells("nn.ctc_loss")
def _ctc_loss(call: Bound) -> Today:
    call.drop_defaults(
        preprocess_collapse_repeated=False, ctc_merge_repeated=True, ignore_longer_outputs_than_inputs=False
    )
    given = call.need("labels").text, call.text("inputs", "logits") or "None"
    lengths = {"label_length": "None", "logit_length": call.need("sequence_length").text}
    layout = {"logits_time_major": call.text("time_major"), "blank_index": "-1"}
    return Today(call_text("tf.nn.ctc_loss", *given, **lengths, **layout))


@spells("nn.ctc_beam_search_decoder")
def _ctc_beam_search(call: Bound) -> Today:
    merging = call.take("merge_repeated")
    if not merging or merging.literal is not False:
        raise call.refusal("no longer merges repeated labels of its result", "pass `merge_repeated=False`")
    return plain.respelt(call, "nn.ctc_beam_search_decoder")


def _is_single(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple) and len(node.elts) == 1


@spells("cond")
def _cond(call: Bound) -> Today:
    call.drop_defaults(strict=False)
    if any(isinstance(each.node, ast.Lambda) and _is_single(each.node.body) for each in call.left.values()):
        raise call.refusal("unpacked a list of one tensor", "return the tensor itself")
    today = Signature(("pred", "true_fn", "false_fn", "name"))
    return call.respelt("tf.cond", today, {"fn1": "true_fn", "fn2": "false_fn"})


@spells("while_loop")
def _while_loop(call: Bound) -> Today:
    keeps_structure = call.choice("return_same_structure", {True: "yes", False: None})
    if keeps_structure or "loop_vars" not in call.left or not _is_single(call.left["loop_vars"].node):
        return plain.respelt(call, "while_loop")
    today = Signature.parse("cond body loop_vars * shape_invariants parallel_iterations maximum_iterations")
    call.drop("name swap_memory")
    return Today(call.written("tf.while_loop", today) + "[0]")


def _unsharded(path: str, table: str, call: Bound) -> Today:
    if table in call.left and isinstance(call.left[table].node, ast.List | ast.Tuple | ast.ListComp):
        raise call.refusal("finds the rows of several shards in another way today", "use one variable")
    return plain.respelt(call, path)


for _path, _table in {
    "nn.embedding_lookup": "params",
    "nn.nce_loss": "weights",
    "nn.sampled_softmax_loss": "weights",
}.items():
    spells(_path, name=f"tf.{_path}")(functools.partial(_unsharded, _path, _table))


@spells("image.resize_images", name="kept.resize_images")
def _resize_images(call: Bound) -> Today:
    call.drop("name")
    call.drop_defaults(preserve_aspect_ratio=False)
    return call.respelt("kept.resize_images", Signature.parse("images size method align_corners"))


def _resize(op: str, call: Bound) -> Today:
    today = Signature.parse("* images size align_corners half_pixel_centers name")
    return call.respelt(f"tf.raw_ops.Resize{op}", today)


for _old, _op in _RESIZES.items():
    spells(f"image.resize_{_old}")(functools.partial(_resize, _op))


@spells("add_to_collection", name="kept.collect")
def _add_to_collection(call: Bound) -> Today:
    return call.respelt("kept.collect", Signature(("key", "value")), {"name": "key"})


@spells("python.framework.tensor_shape.scalar", signature="")
def _scalar_shape(call: Bound) -> Today:
    return Today("tf.TensorShape([])")


renames(
    "python.framework.tensor_util.constant_value",
    "tf.get_static_value",
    "tensor partial",
    signature="tensor partial",
)
for _module in ("layers.utils", "framework.smart_cond"):
    renames(
        f"python.{_module}.smart_cond",
        "kept.smart_cond",
        "pred true_fn false_fn",
        "name",
        "pred true_fn false_fn name",
    )


@spells("test.is_gpu_available")
def _is_gpu_available(call: Bound) -> Today:
    call.drop("cuda_only")
    return Today('bool(tf.config.list_physical_devices("GPU"))')


_CHECKS = "validate_args allow_nan_stats name"
renames("distributions.Normal", "kept.Normal", "loc scale", _CHECKS)
renames("distributions.Categorical", "kept.Categorical", "logits probs dtype", _CHECKS)
renames("distributions.kl_divergence", "kept.kl_divergence", "distribution_a distribution_b", _CHECKS)
