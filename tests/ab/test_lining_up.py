"""A port may arrange the same training otherwise. It must agree, and a slip in it must still be found."""

import numpy as np
import pytest

from compat_callbacks.recording.lockstep.layouts import keras_weights
from tests.ab import ports
from tests.ab.ports import NEW, OLD
from tests.compare.ab_support import ab

NO_PROOF = "nothing in common"


@pytest.fixture
def check(tmp_path):
    def run(old, new, verdict, words="", **options):
        (tmp_path / "old.py").write_text(old)
        (tmp_path / "new.py").write_text(new)
        comparison = ab("old.py", "new.py", cwd=tmp_path, plain_old=old.startswith(NEW), **options)
        assert comparison.verdict == verdict and words in " ".join(str(comparison).split()), str(comparison)

    return run


def edited(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def test_an_old_cell_in_keras_s_layout():
    kernel, bias = np.arange(12.0).reshape(3, 4), np.zeros(4)
    arrays = keras_weights([kernel, bias], "lstm", 0.5)
    assert [each.tolist() for each in arrays] == [
        [[0, 2, 1, 3], [4, 6, 5, 7]],
        [[8, 10, 9, 11]],
        [0, 0.5, 0, 0],
    ]
    arrays = keras_weights([kernel[:, :2], bias[:2] + 1, kernel[:, 2:3], bias[:1]], "gru")
    assert [each.tolist() for each in arrays] == [[[1, 0, 2], [5, 4, 6]], [[9, 8, 10]], [1, 1, 0]]


def _one_way(cell):
    return f"tf.nn.dynamic_rnn({cell}, given, dtype=tf.float32)[0]"


_LSTM, _KERAS_LSTM = _one_way("cells.BasicLSTMCell(4)"), "L.LSTM(4, **starts())"
_HALF = _one_way("cells.LSTMCell(4, forget_bias=0.5)")
_GRU = _one_way("cells.GRUCell(3)")
_KERAS_GRU = "L.GRU(3, reset_after=False, bias_initializer=by_gate(1, 1, 0), **starts(in_two_draws))"
_STACK = _one_way("cells.MultiRNNCell([cells.BasicRNNCell(3), cells.LSTMCell(3), cells.LSTMCell(3)])")
_KERAS_STACK = "L.RNN([cell(3, **starts()) for cell in (L.SimpleRNNCell, L.LSTMCell, L.LSTMCell)])"
_TWO = "cells.LSTMCell(4), cells.LSTMCell(4)"
_BOTH_WAYS = f"tf.concat(tf.nn.bidirectional_dynamic_rnn({_TWO}, given, dtype=tf.float32)[0], 2)"
_KERAS_BOTH_WAYS = (
    "L.Bidirectional(L.LSTM(4, return_sequences=True, **starts())), L.Lambda(lambda h: h[:, -1])"
)
_HALF_BIAS = "L.LSTM(4, unit_forget_bias=False, bias_initializer=by_gate(0, 0.5, 0, 0), **starts())"
CELLS = {
    "forget bias": (_HALF, _HALF_BIAS, ports.FIT, "agree", ""),
    "gru": (_GRU, _KERAS_GRU, ports.FIT, "agree", ""),
    "gru drawn late in parts": (_GRU, _KERAS_GRU, ports.TAPE, NO_PROOF, "Build its layer first"),
    "stacked": (_STACK, _KERAS_STACK, ports.FIT, "agree", ""),
    "bidirectional": (_BOTH_WAYS, _KERAS_BOTH_WAYS, ports.FIT, "agree", ""),
    "built late": (_LSTM, _KERAS_LSTM, ports.TAPE, "agree", ""),
    "one draw cut up": (_LSTM, "L.LSTM(4)", ports.CUT_UP + ports.TAPE, "agree", ""),
    "forget bias lost": (
        _HALF,
        _KERAS_LSTM,
        ports.FIT,
        "differ",
        "the forget gate in net/rnn/lstm_cell/bias",
    ),
    "default initializers": (_LSTM, "L.LSTM(4)", ports.FIT, "differ", "orthogonal"),
    "gru's gate bias lost": (
        _GRU,
        "L.GRU(3, reset_after=False, **starts())",
        ports.FIT,
        "differ",
        "update gate",
    ),
    "reset after": (_GRU, "L.GRU(3, **starts())", ports.FIT, "differ", "shapes"),
    "width": (_LSTM, "L.LSTM(5, **starts())", ports.FIT, "differ", "shapes"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("cell", "layers", "training", "verdict", "words"), CELLS.values(), ids=CELLS)
def test_an_old_cell_against_keras_s(check, cell, layers, training, verdict, words):
    new = NEW + edited(ports.RECURRENT, "LAYERS", layers) + training
    check(OLD + edited(ports.CELL, "OUTPUTS", cell), new, verdict, words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "verdict", "words"),
    [
        ((), "agree", ""),
        (('"tanh"', '"relu"'), "differ", "loss"),
        (("dense(4)]", "L.Lambda(lambda h: h[..., None]), dense(12), L.Flatten()]"), NO_PROOF, "12 numbers"),
    ],
    ids=["transposed", "activation", "unknown layout"],
)
def test_matrices_on_the_left_against_layers(check, edit, verdict, words):
    check(OLD + ports.BARE, NEW + edited(ports.LAYERS, *edit) + ports.FIT, verdict, words)


_FRESH = "for _ in range(3):\n    made().fit(batches(), verbose=0)\n"
_ONE_BATCH = ("size=16", "size=48")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "training", "verdict"),
    [((), ports.THREE_EPOCHS, "agree"), (_ONE_BATCH, ports.THREE_EPOCHS, "agree"), ((), _FRESH, "differ")],
    ids=["one model", "a step each", "starts afresh"],
)
def test_an_estimator_that_trains_again(check, edit, training, verdict):
    check(OLD + edited(ports.ESTIMATOR, *edit), NEW + edited(ports.MODEL, *edit) + training, verdict)


_WEIGHTS_ONLY = (
    'model = keras.models.load_model("model.keras")',
    "old, model = model, made(); model.set_weights(old.get_weights())",
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (ports.THREE_EPOCHS, ports.RELOADED, "agree"),
        (ports.BY_TAPE, ports.THREE_EPOCHS, "agree"),
        (ports.THREE_EPOCHS, ports.BY_TAPE, "agree"),
        (ports.THREE_EPOCHS, edited(ports.RELOADED, *_WEIGHTS_ONLY), "differ"),
    ],
    ids=["in B", "eagerly in A", "eagerly in B", "momentum lost"],
)
def test_a_model_that_is_saved_and_loaded(check, old, new, verdict):
    check(NEW + ports.MODEL + old, NEW + ports.MODEL + new, verdict, allow=["files"])


_BOTH = "    judge_turn()\n    maker_turn()\n"
_AT_ONCE = (
    "    both = judge_gradients(), maker_gradients()\n    update(judge, both[0]), update(maker, both[1])\n"
)
TURNS = {
    "one function": ((), "agree", "8 training steps"),
    "inner functions": (
        ("def judge_turn", "@tf.function\ndef judge_turn", "def maker_turn", "@tf.function\ndef maker_turn"),
        "agree",
        "",
    ),
    "train_step": (("for _ in range(4):\n    train()\n", ports.TRAIN_STEP), "agree", ""),
    "at once": ((_BOTH, _AT_ONCE), "differ", ""),
    "second loss": (("loss = -tf", "loss = -2 * tf"), "differ", "batch 1"),
    "width": (("net(2, 3), net(3, 1)", "net(2, 3), net(3, 2)"), "differ", "shapes"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("edit", "verdict", "words"), TURNS.values(), ids=TURNS)
def test_two_turns_in_one_call(check, edit, verdict, words):
    check(OLD + ports.GAN, NEW + edited(ports.TURNS, *edit), verdict, words)


@pytest.mark.slow
def test_two_turns_in_one_run_of_a_session(check):
    old = edited(
        ports.GAN,
        "maker_step = step",
        "with tf.control_dependencies([judge_step]):\n    maker_step = step",
        "        session.run(judge_step)\n",
        "",
    )
    noise = "tf.constant(rows[:, :2])"
    old, new = (
        edited(old, "tf.random_normal([48, 2])", noise),
        edited(ports.TURNS, "tf.random.normal([48, 2])", noise),
    )
    check(OLD + old, NEW + new, "agree", "4 training steps")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "verdict"), [((), "agree"), (("SGD(0.1)", "SGD(0.1 * model.output_shape[1])"), "differ")]
)
def test_two_models_in_one_run_of_a_session(check, edit, verdict):
    check(OLD + ports.TWO_IN_ONE_RUN, NEW + edited(ports.TWO_MODELS, *edit), verdict)


_VALIDATED = "verbose=0, validation_data=batches()"
EPOCHS = {
    "repeat": ("batches().repeat(3)", {}, "agree", ""),
    "steps_per_epoch": ("batches().repeat(), steps_per_epoch=1, epochs=9", {}, "agree", ""),
    "cut": ("batches().repeat(3)", {"steps": 4}, "agree", ""),
    "cut, of unknown length": (
        "batches().repeat(3).filter(lambda *_: True)",
        {"steps": 4},
        NO_PROOF,
        "limit",
    ),
    "too few": ("batches().repeat(2)", {}, "differ", "in steps"),
    "too few, and cut": ("batches().repeat(2)", {"steps": 4}, "differ", "in steps"),
    "other batches": ("batches().take(1).repeat(9)", {}, "differ", "batches"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("data", "limits", "verdict", "words"), EPOCHS.values(), ids=EPOCHS)
def test_the_same_batches_in_other_epochs(check, data, limits, verdict, words):
    new = edited(ports.THREE_EPOCHS, "batches(), epochs=3", data)
    check(NEW + ports.MODEL + ports.THREE_EPOCHS, NEW + ports.MODEL + new, verdict, words, **limits)


@pytest.mark.slow
def test_other_epochs_do_not_hide_a_lost_validation(check):
    old = edited(ports.THREE_EPOCHS, "verbose=0", _VALIDATED)
    new = edited(ports.THREE_EPOCHS, ", epochs=3", ".repeat(3)")
    check(NEW + ports.MODEL + old, NEW + ports.MODEL + new, "differ", "val_loss")


@pytest.mark.slow
def test_a_limit_that_ends_the_first_fit_in_other_places_gives_no_proof(check):
    new = edited(ports.THREE_EPOCHS, ", epochs=3", ".repeat(3)")
    start, rest = NEW + ports.MODEL, "model.fit(batches(24), verbose=0)\n"
    check(start + ports.THREE_EPOCHS + rest, start + new + rest, NO_PROOF, "Raise the limit", steps=4)


@pytest.mark.slow
def test_a_cell_with_its_own_order_of_gates_gives_no_proof(check):
    old = OLD + ports.OWN_CELL + edited(ports.CELL, "OUTPUTS", "own_cell(given)")
    new = NEW + edited(ports.RECURRENT, "LAYERS", "L.LSTM(4, unit_forget_bias=False, **starts())") + ports.FIT
    check(old, new, NO_PROOF, "gates in another order")


@pytest.mark.slow
def test_two_models_on_one_tape_against_a_call_for_each_give_no_proof(check):
    check(NEW + ports.TWO_MODELS, NEW + ports.JOINED, NO_PROOF, "2 losses in one step")
