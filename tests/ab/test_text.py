"""Texts are compared as words and numbers."""

import numpy as np
import pytest

from compat_callbacks.ab.results.text import first_difference
from compat_callbacks.compare.settings import Settings


def compared(a, b):
    return first_difference(a.splitlines(keepends=True), b.splitlines(), Settings())


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("loss 0.69314718", "loss 0.6931471824645996"),
        ("loss 0.1234", "loss 0.1235"),
        ("loss 1.23e-04", "loss 0.000124"),
        ("-0.000", "0.000"),
        ("1", "0.999999"),
        ("[1. 2.]", "[ 1.0   2.0 ]"),
        ("[3.1 0.0001201]", "[3.1000001e+00 1.2100000e-04]"),
        ("[0.5, 3, True, 'a']", "[np.float32(0.5), np.int64(3), np.True_, np.str_('a')]"),
        ("loss 0.5 then", "loss tf.Tensor(0.5, shape=(), dtype=float32) then"),
        ("[0.5, 2]", "[<tf.Tensor: shape=(), dtype=float32, numpy=np.float32(0.5)>, array(2, dtype=int32)]"),
        ("[[1 2]\n [3 4]]", "tf.Tensor(\n[[1 2]\n [3 4]], shape=(2, 2), dtype=int32)"),
        (
            "[array([[1],\n       [2]])]",
            "[<tf.Tensor: shape=(2, 1), dtype=int32, numpy=\narray([[1],\n       [2]], dtype=int32)>]",
        ),
        ("[1.5 2.5\n 3.5]\nend", "[1.5\n 2.5 3.5]\r\nend\r\n"),
        ("array([1., 2.],\n      dtype=float32)", "array([1., 2.])"),
        ("array([0, ..., 9], dtype=int32)", "array([0, ..., 9], shape=(2000,), dtype=int32)"),
        ("(array([0, ..., 9]), 1)", "(array([0, ..., 9], shape=(2000,)), 1)"),
        ("(?, 10)", "(None, 10)"),
        ("<class 'keras.layers.recurrent.LSTM'>", "<class 'keras.src.layers.rnn.lstm.LSTM'>"),
        ("<keras.callbacks.History object at 0x7f01>", "<keras.src.callbacks.History object at 0x7e9a>"),
        (
            "{'val_loss': [1.0, 2.0], 'loss': [3.0], 'acc': [0.5]}",
            "{'accuracy': [0.5], 'loss': [3.0], 'val_loss': [1.0, 2.0]}",
        ),
        ("dict_keys(['val_acc', 'loss', 'acc'])", "dict_keys(['accuracy', 'loss', 'val_accuracy'])"),
    ],
)
def test_formatting_and_rounding_are_no_difference(a, b):
    assert compared(a, b) is None
    assert compared(b, a) is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("loss 0.1234", "loss 0.1237"),
        ("rate 0.1", "rate 0.2"),
        ("[1.0, 1e-07]", "[1.0, 1e-08]"),
        ("0.12", "0.1234"),
        ("100000", "100001"),
        ("9" * 5000, "9" * 4999 + "8"),
        ("1e999", "1.00"),
        ("0.5", "-0.5"),
        ("0.5", "nan"),
        ("train 0.5", "test 0.5"),
        ("a b", "ab"),
        ("<class 'keras.layers.recurrent.LSTM'>", "<class 'keras.layers.recurrent.GRU'>"),
        ("a\tb", "a b"),
        ("[0.25 0.75]", "[0.75 0.25]"),
        ("[0.25 0.75]", "[[0.25 0.75]]"),
        ("[10000.5, 0.9]", "[10000.5, 0.91]"),
        ("a 1", "a 1 2"),
        ("a\nb", "a b"),
        ("a\nb", "b\na"),
        ("a\n\nb", "a\nb"),
        ("a", "a\n\n"),
        ("['loss', 'acc']", "['acc', 'loss']"),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}"),
        ("{'loss': 1.0, 'acc': 2.0}", "{'acc': 1.0, 'loss': 2.0}"),
    ],
)
def test_other_words_numbers_or_lines_differ(a, b):
    assert compared(a, b)
    assert compared(b, a)


def test_an_array_may_be_wrapped_and_rounded_anyhow():
    values = np.random.RandomState(0).randn(3, 4, 30)
    narrow = np.array2string(values.astype("float32"), max_line_width=40)
    assert compared(narrow, np.array2string(values, max_line_width=120)) is None
    values[2, 3, 29] *= 1.01
    assert compared(narrow, np.array2string(values, max_line_width=120))


def test_the_first_difference_is_told_with_its_lines():
    found = compared("[1 2\n 3]\nloss 0.5\nend", "[1 2 3]\nloss 0.7")
    assert (found.a.number, found.b.number) == (3, 2)
    assert found.detail == "A has 'loss 0.5', and B has 'loss 0.7'"
    assert compared("a\nb", "a").detail == "only A has 'b'"
