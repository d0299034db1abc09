import base64
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compat_callbacks.lambdas.errors import MissingValuesError, UnreadableError
from compat_callbacks.lambdas.formulas import Formula
from compat_callbacks.lambdas.recovery import is_this_pythons, recover
from tests.data.convert import record_functions
from tests.data.convert.record_functions import FUNCTIONS, dumped

pytestmark = pytest.mark.versions
SAVED = json.loads(Path(record_functions.__file__).with_name("functions.json").read_text())
SAVED["this one"] = {name: dumped(function) for name, function in FUNCTIONS.items()}


@pytest.mark.parametrize("python", SAVED)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_pythons_bytecode_gives_what_the_function_does(python, name):
    formula = Formula(recover(SAVED[python][name], {}))
    for arguments in [{}, {"axis": 0, "flip": True}] if name == "steps" else [{}]:
        found, expected = (
            function(np.arange(12.0).reshape(4, 3), **arguments)
            for function in (lambda *a, **k: formula.evaluate(None, *a, **k), FUNCTIONS[name])
        )
        np.testing.assert_array_equal(found, expected)


def test_only_this_pythons_bytecode_counts_as_such():
    own = {python for python in SAVED if is_this_pythons(SAVED[python]["steps"])}
    assert own - {"3.10"} == {"this one"}


def test_the_scripts_values_are_asked_for_and_then_used():
    saved = dumped(lambda x: x * WIDTH + HEIGHT)  # noqa: F821
    with pytest.raises(MissingValuesError, match="HEIGHT, WIDTH"):
        recover(saved, {})
    assert recover(saved, {"WIDTH": -2, "HEIGHT": (1,)}) == "lambda x: x * -2 + (1,)"


@pytest.mark.parametrize(
    "source",
    [
        "open('made', 'w')",
        "__import__('os').mkdir('made')",
        "np.save('made', x)",
        "x.tofile('made')",
        "tf.io.write_file('made', x)",
        "K.tf.py_func(x, [], [])",
        "x.__class__",
        "x(1)",
        "[y for y in x]",
    ],
)
def test_what_does_more_than_compute_is_refused(source):
    with pytest.raises(UnreadableError):
        recover(dumped(eval(f"lambda x: {source}")), {})
    with pytest.raises(UnreadableError):
        Formula(f"lambda x: {source}")


@pytest.mark.parametrize("source", ["x ** 10 ** 10", "[x] * 10 ** 10", "'a' * x"])
def test_pythons_own_values_cannot_fill_the_memory(source):
    with pytest.raises(UnreadableError, match="too large"):
        Formula(f"lambda x: {source}").evaluate(None, 9)


@given(st.sampled_from(["3.5", "3.7", "3.10"]), st.integers(0, 400), st.integers(0, 255), st.booleans())
def test_damaged_bytecode_gives_a_formula_or_our_error(python, place, byte, is_cut):
    code, defaults, closure = SAVED[python]["steps"]
    data = base64.b64decode(code)
    damaged = data[:place] + (b"" if is_cut else bytes([byte]) + data[place + 1 :])
    try:
        text = recover([base64.b64encode(damaged).decode(), defaults, closure], {})
    except UnreadableError as error:
        assert str(error)
    else:
        assert text.startswith(("def ", "lambda "))
