import re

import pytest

from compat_callbacks.compare import compare_logs
from tests.guide.pages import GUIDE, blocks
from tests.processes import run_python

PAGES = [*sorted(GUIDE.glob("*.md")), GUIDE.parent / "docs" / "migrate.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def run_example(page, folder):
    (code,) = blocks((GUIDE / page).read_text(), "python")
    (folder / "example.py").write_text(code)
    finished = run_python("example.py", cwd=folder)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.mark.parametrize(
    ("page", "tags"), [("subclasses.md", ["loss", "largest_input"]), ("sessions.md", ["loss", "weights"])]
)
def test_the_logging_examples_write_each_step(tmp_path, page, tags):
    run_example(page, tmp_path)
    series = compare_logs(tmp_path / "logs", tmp_path / "logs").series
    for tag in tags:
        assert [found.points_compared for found in series if found.name_a.endswith(tag)] == [5]


def test_the_checkpoint_example_reads_the_variables(tmp_path):
    assert "'head/kernel': 'out/weights'" in run_example("checkpoints.md", tmp_path)
