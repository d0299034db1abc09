"""Optimizers, schedules, cells, losses and metrics: kept parts under their old names."""

import functools

from ....old_apis.recorded import Signature
from .calls import MADE, Bound, Today, call_text
from .entries import renames, spells
from .plain import old_signature

_OPTIMIZERS = (
    "GradientDescent Momentum Adam RMSProp Adagrad Adadelta Ftrl ProximalGradientDescent ProximalAdagrad"
)
_SCHEDULES = (
    "exponential_decay inverse_time_decay natural_exp_decay piecewise_constant polynomial_decay cosine_decay"
)
_CELLS = "BasicRNNCell BasicLSTMCell LSTMCell GRUCell MultiRNNCell"
_LOOPS = "dynamic_rnn static_rnn bidirectional_dynamic_rnn static_bidirectional_rnn"
_METRICS = {
    "accuracy": "Accuracy",
    "mean": "Mean",
    "precision": "Precision",
    "recall": "Recall",
    "mean_squared_error": "MeanSquaredError",
}
_LOSSES = (
    "absolute_difference compute_weighted_loss hinge_loss huber_loss log_loss mean_squared_error "
    "sigmoid_cross_entropy softmax_cross_entropy sparse_softmax_cross_entropy"
)


def _parameters(path: str, without: str = "") -> tuple[str, ...]:
    signature = old_signature(path) or Signature()
    return tuple(name for name in signature.positional if name not in without.split())


def _optimizer(name: str, call: Bound) -> Today:
    call.drop("use_locking name")
    rate = call.left.get("learning_rate")
    text = f"{MADE}.at_rate({call.text('learning_rate')})" if rate and rate.is_tensor else MADE
    made = call.written(f"kept.{name}", Signature(_parameters(f"train.{name}")))
    return Today(text, made=made, noun="optimizer")


for _name in (f"{kind}Optimizer" for kind in _OPTIMIZERS.split()):
    spells(f"train.{_name}", name=f"kept.{_name}", makes_object=True)(functools.partial(_optimizer, _name))


@spells("train.ExponentialMovingAverage", name="kept.ExponentialMovingAverage", makes_object=True)
def _moving_average(call: Bound) -> Today:
    call.drop("name")
    decay = call.left.get("decay")
    if decay and decay.is_tensor:
        rest = {name: call.text(name) for name in ("num_updates", "zero_debias")}
        made = call_text("kept.ExponentialMovingAverage", "None", **rest)
        return Today(f"{MADE}.at_decay({call.text('decay')})", made=made, noun="averages")
    today = Signature(_parameters("train.ExponentialMovingAverage"))
    return Today(MADE, made=call.written("kept.ExponentialMovingAverage", today), noun="averages")


def _cell(name: str, call: Bound) -> Today:
    call.drop("reuse name")
    call.drop_defaults(use_bias=False)
    today = Signature(_parameters(f"nn.rnn_cell.{name}") or ("num_units",), ("dtype",) * (name != "NASCell"))
    made = call.written(f"kept.{name}", today)
    return Today(MADE, made=made, noun="cell", is_lazy=True)


for _name in _CELLS.split():
    spells(f"nn.rnn_cell.{_name}", name=f"kept.{_name}", makes_object=True)(functools.partial(_cell, _name))
spells(
    "contrib.rnn.NASCell",
    signature="num_units num_proj use_bias reuse",
    name="kept.NASCell",
    makes_object=True,
)(functools.partial(_cell, "NASCell"))
renames("nn.rnn_cell.RNNCell", "kept.RNNCell", "trainable name")

for _path in (
    *(f"train.{name}" for name in _SCHEDULES.split()),
    *(f"nn.{name}" for name in _LOOPS.split()),
    "nn.rnn_cell.DropoutWrapper",
):
    renames(_path, f"kept.{_path.rpartition('.')[2]}", " ".join(_parameters(_path)), "scope")

renames("nn.rnn_cell.LSTMStateTuple", "kept.LSTMStateTuple", "c h", signature="c h")

for _path, _old in {
    "legacy_seq2seq.rnn_decoder": "decoder_inputs initial_state cell loop_function scope",
    "legacy_seq2seq.sequence_loss_by_example": (
        "logits targets weights average_across_timesteps softmax_loss_function name"
    ),
}.items():
    renames(f"contrib.{_path}", f"kept.{_path.rpartition('.')[2]}", _old, "scope", signature=_old)


def _metric(kind: str, call: Bound) -> Today:
    call.drop("name")
    values = [call.need(name).text for name in (["values"] if kind == "mean" else ["labels", "predictions"])]
    text = call_text(MADE, *values, weights=call.text("weights"))
    return Today(text, made=f"kept.Streaming{_METRICS[kind]}()", noun=f"streaming_{kind}")


for _name in _METRICS:
    spells(f"metrics.{_name}", makes_object=True)(functools.partial(_metric, _name))

for _name in _LOSSES.split():
    _own = " ".join(_parameters(f"losses.{_name}", "scope loss_collection reduction"))
    renames(f"losses.{_name}", f"kept.{_name}", f"{_own} * loss_collection reduction", "scope")


@spells("losses.add_loss")
def _add_loss(call: Bound) -> Today:
    if call.is_none("loss_collection"):
        raise call.refusal("does nothing without a collection", "remove the call")
    return Today(
        call_text("kept.collect", call.text("loss_collection") or '"losses"', call.need("loss").text)
    )


@spells(
    "contrib.seq2seq.sequence_loss",
    signature="logits targets weights average_across_timesteps average_across_batch sum_over_timesteps "
    "sum_over_batch softmax_loss_function name",
)
def _sequence_loss(call: Bound) -> Today:
    call.drop("name")
    call.drop_defaults(sum_over_timesteps=False, sum_over_batch=False)
    today = "logits targets weights average_across_timesteps average_across_batch softmax_loss_function"
    return call.respelt("kept.sequence_loss", Signature.parse(today))
