import collections
from pathlib import Path

import pytest

from tests.mutation.mutants import Port, in_seeded_order, mutants_of

TEXT = '''"""Its docstring."""
import os
rate = 0.5
total = 0
for é in range(3):
    total = total - rows[:, é] ** 2 * rate
    total += 1
    show("loss: %.3f" % total, "relu", last=True)
'''
PORT = Port(Path("sums"), "sums", TEXT)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("constant", "0.5", "0.25"),
        ("constant", "range(3)", "range(4)"),
        ("constant", '"relu"', "'tanh'"),
        ("constant", '"loss: %.3f"', "'other: %.3f'"),
        ("constant", "True", "False"),
        ("operator", "total += 1", "total -= 1"),
        ("operator", "rows[:, é] ** 2", "(rows[:, é] * 2)"),
        ("swap", "[:, é]", "[é, :]"),
        ("swap", '"loss: %.3f" % total, "relu"', "'relu', 'loss: %.3f' % total"),
        ("keyword", '"loss: %.3f" % total, "relu", last=True', "'loss: %.3f' % total, 'relu'"),
        ("drop", "total += 1", "pass"),
        ("move", "    show", "show"),
        (
            "move",
            "total = total - rows[:, é] ** 2 * rate\n    total += 1",
            "total += 1\n    total = total - rows[:, é] ** 2 * rate",
        ),
    ],
)
def test_each_rule_changes_one_place(kind, old, new):
    assert {mutant.text: mutant.kind for mutant in mutants_of(PORT)}[TEXT.replace(old, new)] == kind


def test_docstrings_imports_and_only_definitions_stay():
    for mutant in mutants_of(PORT):
        assert mutant.text.startswith('"""Its docstring."""\nimport os\nrate = ')


def test_names_are_unique_and_outlast_an_edit_elsewhere():
    names = [mutant.name for mutant in mutants_of(PORT)]
    edited = Port(PORT.folder, PORT.name, TEXT.replace("import os", "import os\nprint('begun', 1)"))
    assert len(set(names)) == len(names)
    assert set(names) < {mutant.name for mutant in mutants_of(edited)}


def test_a_seed_gives_one_order_that_begins_with_each_kind_of_each_program():
    ports = [PORT, Port(Path("twin"), "twin", TEXT)]
    order = in_seeded_order(ports, 1)
    assert order == in_seeded_order(ports[::-1], 1) != in_seeded_order(ports, 2)
    assert len(order) == 2 * len(mutants_of(PORT))
    assert len(collections.Counter((mutant.port.name, mutant.kind) for mutant in order[:12])) == 12
