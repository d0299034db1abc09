"""Each public class and function describes every argument, and has an example."""

import ast
import inspect
import re

import pytest

import compat_callbacks
from compat_callbacks import compare, testing

PUBLIC = {
    name: getattr(module, name) for module in (compat_callbacks, testing, compare) for name in module.__all__
}
PUBLIC["KerasTrainer.train"] = compat_callbacks.KerasTrainer.train

pytestmark = pytest.mark.parametrize("name", PUBLIC)


def own_docstring(name):
    """`inspect.getdoc` would accept a base class's."""
    return inspect.cleandoc(PUBLIC[name].__doc__ or "")


def parameters(item):
    if inspect.isclass(item) and not inspect.isfunction(item.__init__):
        return []
    return [name for name in inspect.signature(item).parameters if name != "self" and name[0] != "_"]


def test_args_lists_exactly_the_parameters(name):
    section = own_docstring(name).partition("\nArgs:\n")[2].partition("\n\n")[0]
    assert re.findall(r"^    (\w+): \S", section, re.MULTILINE) == parameters(PUBLIC[name])


def test_the_example_compiles_and_its_calls_fit_our_signatures(name):
    example = re.search(r"^Example:\n\n```python\n(.+?)\n```", own_docstring(name), re.MULTILINE | re.DOTALL)
    assert example
    compile(example[1], name, "exec")
    for call in ast.walk(ast.parse(example[1])):
        if isinstance(call, ast.Call) and (called := PUBLIC.get(ast.unparse(call.func))):
            inspect.signature(called).bind(*call.args, **{keyword.arg: None for keyword in call.keywords})
