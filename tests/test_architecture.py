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


def test_imports_run_one_way():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_only_runtimes_and_legacy_touch_private_keras_attributes():
    def touches_one(node):
        is_private = isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)
        return is_private and re.search("(model|layer|optimizer|metric|keras)$", ast.unparse(node.value))

    allowed = (ROOT / "compat_callbacks" / name for name in ("internals", "runtimes", "legacy"))
    others = set((ROOT / "compat_callbacks").rglob("*.py")).difference(*(p.rglob("*.py") for p in allowed))
    assert len(others) > 50
    assert [
        path.name for path in others if any(map(touches_one, ast.walk(ast.parse(path.read_text()))))
    ] == []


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


@pytest.mark.parametrize("package", ["runtimes", "compare", "ab", "callbacks", "summaries", "legacy"])
def test_no_modules_import_each_other_in_a_circle(package):
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("compat_callbacks", cache_dir=None)
    root = f"compat_callbacks.{package}"
    modules = {root, *graph.find_descendants(root)}
    assert len(modules) > 5
    circles = [
        (module, *way_back)
        for module in sorted(modules)
        for imported in graph.find_modules_directly_imported_by(module)
        if (way_back := graph.find_shortest_chain(imported, module))
    ]
    assert circles == []
