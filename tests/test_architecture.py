import ast
import re
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

from compat_callbacks import cli
from compat_callbacks.internals.private import UnsupportedVersionError, private

ROOT = Path(__file__).parents[1]
# docs/architecture.md names the same.
MAY_TOUCH_PRIVATE = {"recording", "runtimes", "kept", "legacy", "convert"}
OF_PYTHON = {"_exit", "_getframe", "_replace", "_asdict", "_fields", "_inline_cache_entries"}


def test_imports_run_one_way():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_only_some_packages_touch_the_private_attributes_of_libraries():
    package = ROOT / "compat_callbacks"
    nodes = {path: list(ast.walk(ast.parse(path.read_text()))) for path in package.rglob("*.py")}
    ours = {_defined_name(node) for found in nodes.values() for node in found}
    touching = {
        path.relative_to(package).parts[0]
        for path, found in nodes.items()
        for name in filter(None, map(_attribute_name, found))
        if re.match("_[a-z]", name) and name not in ours | OF_PYTHON
    }
    assert touching - {"internals"} == MAY_TOUCH_PRIVATE


def _defined_name(node):
    match node:
        case (
            ast.FunctionDef(name)
            | ast.Name(name, ast.Store())
            | ast.Attribute(ast.Name("self"), name, ast.Store())
        ):
            return name


def _attribute_name(node):
    match node:
        case ast.Attribute(_, name):
            return name
        case ast.Call(ast.Name("getattr" | "hasattr" | "setattr" | "private"), [_, ast.Constant(name), *_]):
            return name


def test_the_package_and_its_help_load_no_tensorflow():
    script = """
import contextlib, sys
from compat_callbacks import cli
for command in [[], *([name] for name in cli._COMMANDS)]:
    with contextlib.suppress(SystemExit):
        cli.main([*command, "--help"])
sys.exit("tensorflow" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("usage: compat-callbacks") == len(cli._COMMANDS) + 1


def test_a_missing_private_attribute_names_the_versions():
    with pytest.raises(UnsupportedVersionError, match=r"object\._gone.*tensorflow 2\.\d+.*2\.15 to 2\.22"):
        private(object(), "_gone")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("compat_callbacks", cache_dir=None)
    modules = graph.find_descendants("compat_callbacks")
    assert len(modules) > 400
    circles = [
        (module, *way_back)
        for module in sorted(modules)
        for imported in graph.find_modules_directly_imported_by(module)
        if (way_back := graph.find_shortest_chain(imported, module))
    ]
    assert circles == []
