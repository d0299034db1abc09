import json

import pytest

from compat_callbacks.cli import main
from tests.migrate.support import rewrite

OUTPUT = {"output_type": "stream", "name": "stdout", "text": ['"source": np.int é\n']}
CELLS = [
    ("code", "%matplotlib inline\n!pip install keras's \\\n  numpy\nimport numpy as np\nimport keras"),
    ("markdown", "Use `np.int`"),
    ("code", "%%bash\necho np.int"),
    (
        "code",
        "%%time\nfiles = !ls\nif files:\n    %time n = np.int(3)\nrest = (np.float(7)\n% 2)\nnp.ones?\n",
    ),
    ("code", ""),
    ("code", "keras.layers.Highway()  # é"),
]


def notebook(cells, **layout):
    content = {
        "cells": [
            {
                "cell_type": kind,
                "metadata": {},
                "outputs": [OUTPUT],
                "source": source.splitlines(keepends=True),
            }
            for kind, source in cells
        ],
        "metadata": {"kernelspec": {"language": "python"}},
        "nbformat": 4,
    }
    return json.dumps(content, **layout) + "\n"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "old.ipynb"


@pytest.mark.parametrize("layout", [{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {}])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_code_changes(path, capsys, layout, line_end):
    expected = list(CELLS)
    imports = "import tf_keras as keras\nimport tensorflow as tf\n\ntf.compat.v1.disable_v2_behavior()"
    expected[0] = ("code", CELLS[0][1].replace("import keras", imports))
    expected[3] = ("code", CELLS[3][1].replace("np.int", "int").replace("np.float", "float"))
    path.write_bytes(notebook(CELLS, **layout).replace("\n", line_end).encode())
    for _ in range(2):
        assert rewrite("compat", path.name) == 1
        assert path.read_bytes() == notebook(expected, **layout).replace("\n", line_end).encode()
        assert capsys.readouterr().err.startswith("old.ipynb:cell_6:1: removed-api")


def test_check_names_cell_and_line(path, capsys):
    path.write_text(notebook(CELLS))
    assert main(["check", "--json", "--to", "compat", path.name]) == 1
    found = json.loads(capsys.readouterr().out)["findings"]
    places = {(finding["idiom"], finding["cell"], finding["line"]) for finding in found}
    assert {("standalone-keras", 1, 5), ("numpy-aliases", 4, 4), ("numpy-aliases", 4, 5)} <= places


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (notebook([CELLS[0], ("code", "%pwd\nx = = 1")]), "old.ipynb:cell_2:2: error: it does not parse"),
        ('{\n"cells": [', "old.ipynb:2: error: it is not valid JSON"),
        ('{"worksheets": []}', "not a notebook of format 4"),
        ('{"cells": [{"cell_type": "code", "source": 1}]}', "not a notebook of format 4"),
    ],
    ids=["cell", "json", "format 3", "source"],
)
def test_a_bad_notebook_is_named_and_left(path, capsys, content, message):
    path.write_text(content)
    assert rewrite("compat", path.name) == 2
    assert message in capsys.readouterr().err
    assert path.read_text() == content


def test_a_cell_magic_stays_on_the_first_line(path):
    path.write_text(notebook([("code", "%%capture\nimport tensorflow as tf\ntf.layers.dense(x, 2)")]))
    rewrite("compat", path.name)
    assert json.loads(path.read_text())["cells"][0]["source"][:2] == ["%%capture\n", "import os\n"]


@pytest.mark.parametrize("cell", [" x = np.int(1)", ">>> np.int(1)", "mkdir data"])
def test_an_unreadable_cell_is_reported_and_the_others_are_handled(path, capsys, cell):
    path.write_text(notebook([("code", "import numpy as np"), ("code", cell), ("code", "np.int(2)")]))
    assert rewrite("compat", path.name) == 2
    assert "old.ipynb:cell_2:1: error: it does not parse" in capsys.readouterr().err
    assert path.read_text() == notebook([("code", "import numpy as np"), ("code", cell), ("code", "int(2)")])
