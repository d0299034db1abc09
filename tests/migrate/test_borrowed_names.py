"""Names of libraries that a file gets through another of the project's files."""

import os
import subprocess
import sys

import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_script
from tests.migrate.projects import listed, read, write
from tests.migrate.support import rewrite

USES = "rate = Adadelta()\ncell = layers.LSTM(2)\n"
NAMED = "from keras.optimizers import Adadelta\nfrom keras import layers\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"requirements.txt": "keras==2.2.4\n"})


@pytest.mark.parametrize("step", ["compat", "keras3"])
@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from common import *\n", "common.py": NAMED},
        {"main.py": "from common import Adadelta, layers, size\n", "common.py": NAMED + "size = 2\n"},
        {
            "main.py": "from nets import *\n",
            "nets/__init__.py": "from .base import *\n",
            "nets/base.py": NAMED,
        },
        {"main.py": "import sys\nsys.path.append('lib')\nfrom common import *\n", "lib/common.py": NAMED},
        {
            "main.py": "from common import *\n",
            "common.py": "import keras\nfrom keras.optimizers import *\nlayers = keras.layers\n",
        },
    ],
    ids=["star", "by name", "two stars", "edited path", "alias and Keras's star"],
)
def test_they_keep_their_old_defaults(files, step):
    write({**files, "main.py": files["main.py"] + USES})
    assert rewrite(step, ".") == 0
    text = read(["main.py"])["main.py"]
    assert "Adadelta(learning_rate=1.0" in text
    assert "hard_sigmoid" in text
    assert rewrite(step, ".") == 0
    assert read(["main.py"])["main.py"] == text


@pytest.mark.parametrize(
    "common",
    [
        NAMED + "__all__ = ['size']\nsize = 2\n",
        "from base import *\nclass Adadelta: pass\nlayers = None\n",
        "from main import *\nimport keras\n",
    ],
    ids=["not exported", "defined there", "circle"],
)
def test_other_names_are_left(common):
    files = {"main.py": "from common import *\n" + USES}
    write({**files, "common.py": common, "base.py": NAMED})
    rewrite("compat", ".")
    assert read(files) == files


def test_a_modern_project_is_left(capsys):
    files = {"main.py": "from common import *\nkeras.ops.sum(tf.ones(2))\n"}
    write(
        {**files, "common.py": "import keras\nimport tensorflow as tf\n", "requirements.txt": "keras==3.1\n"}
    )
    assert listed(capsys, ".") == (0, [], [])
    assert rewrite("keras3", ".") == 0
    assert read(files) == files


def test_a_file_whose_lender_went_ahead_is_reported(capsys):
    write({"main.py": "from common import *\n" + USES, "common.py": NAMED})
    rewrite("keras3", "common.py")
    assert rewrite("keras3", "main.py") == 1
    assert "migrated without this one" in capsys.readouterr().err


def test_they_date_the_program():
    os.remove("requirements.txt")
    write({"main.py": "from common import *\nAdadelta(learning_rate=1)\nK.get_session()\n"})
    write({"common.py": NAMED + "import keras.backend as K\n"})
    assert date_script("main.py", Asked()).keras == "2.3.1"


@pytest.mark.slow
@pytest.mark.parametrize("names", ["*", "np, tf", "tf\nimport numpy as np"])
def test_a_session_script_with_borrowed_tensorflow_and_numpy_runs(names):
    main = "x = tf.placeholder('float32')\nprint(tf.Session().run(2 * x, {x: np.float(3)}))\n"
    write({"main.py": f"from utils import {names}\n{main}", "requirements.txt": ""})
    write({"utils.py": "import numpy as np\nimport tensorflow as tf\nprint('loaded')\n"})
    assert rewrite("compat", ".") == 0
    assert (
        subprocess.run([sys.executable, "main.py"], capture_output=True, text=True).stdout == "loaded\n6.0\n"
    )
