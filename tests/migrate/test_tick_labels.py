"""More or fewer labels than ticks are drawn as matplotlib 3.1 drew them."""

import pytest

from tests.legacy.scripts import DATA, output_of, run, write
from tests.migrate.support import OLD_IMPORTS, migrated
from tests.processes import run_python

SCRIPT = DATA / "ticks" / "main.py"
EXPECTED = SCRIPT.with_name("expected.txt").read_text().strip()
IMPORTS = f"{OLD_IMPORTS}import matplotlib.pyplot as plt, seaborn\n"


def test_run_restores_them(tmp_path):
    assert output_of(run(SCRIPT, cwd=tmp_path)) == EXPECTED


def test_the_rewrite_needs_only_matplotlib(tmp_path):
    # The functions must not follow a late import of TensorFlow.
    text, left = migrated(SCRIPT.read_text() + "import tensorflow\n", "keras3", assume_old=True)
    assert not left and migrated(text, "keras3", assume_old=True)[0] == text
    assert output_of(run_python(write(tmp_path / "new.py", text), cwd=tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    "lines",
    [
        "marks = np.arange(len(names))\nplt.xticks(marks, names)",
        "plt.xticks(range(2), ['a', 'b'])",
        "plt.yticks(places, [str(place) for place in places])",
        "plt.xticks(places, [])",
        "plt.xticks(next(places), names)",
        "plot.set_xticks(range(len(names)))\nplot.set_xticklabels(names)",
        "plot.matshow(table)\nplot.set_xticklabels([''] + names)",
        "plot = seaborn.heatmap(table)\nplot.set_xticklabels(plot.get_xticklabels())",
        "grid = seaborn.catplot(kind='bar')\ngrid.set_xticklabels(names)",
    ],
)
def test_a_call_stays_if_it_needs_no_help_or_cannot_take_it(lines):
    assert migrated(f"{IMPORTS}{lines}\n", "compat")[0].endswith(f"\n{lines}\n")
