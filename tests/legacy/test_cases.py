"""Small old programs and projects print under `run` what they printed on TensorFlow 1.15.5."""

import re
import shutil

import pytest

from tests.legacy.scripts import DATA, output_of
from tests.processes import PythonProcess

CASES = sorted(script.parent for script in (DATA / "cases").glob("*/main.py"))
PROJECTS = [DATA / "projects" / name for name in ("detector", "dqn")]
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def words_and_numbers(text):
    return NUMBER.sub("#", text).split(), [float(number) for number in NUMBER.findall(text)]


@pytest.mark.slow
@pytest.mark.parametrize("cases", [CASES, PROJECTS], ids=["cases", "projects"])
def test_each_prints_what_it_printed(cases, tmp_path, subtests):
    folders = [shutil.copytree(case, tmp_path / case.name) for case in cases]
    command = ["run", "--quiet", DATA / "cases" / "each.py", *folders]
    output_of(PythonProcess("-m", "compat_callbacks", *command, cwd=tmp_path).wait(timeout=60 * len(cases)))
    for folder in folders:
        with subtests.test(folder.name):
            words, numbers = words_and_numbers((folder / "expected.txt").read_text())
            is_same = words_and_numbers((folder / "stdout").read_text()) == (
                words,
                pytest.approx(numbers, rel=1e-3, abs=1.5e-4),
            )
            assert is_same, (folder / "stdout").read_text() + (folder / "stderr").read_text()
