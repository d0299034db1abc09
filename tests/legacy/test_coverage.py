"""The names that `run` offers, against those recorded from the old libraries."""

import json
from pathlib import Path

import pytest

from tests.legacy.scripts import DATA, output_of, run

pytestmark = pytest.mark.slow

API = DATA / "legacy_api"
PAGE = Path(__file__).parents[2] / "docs" / "coverage.md"


def test_the_coverage_page_has_the_true_figures_and_every_gap(tmp_path):
    missing = json.loads(output_of(run(API / "missing.py", cwd=tmp_path)))
    names = {file: [line.split()[0] for line in (API / file).read_text().splitlines()] for file in missing}
    gaps = {name for found in missing.values() for name in found}
    page = PAGE.read_text()

    for group in names.values():
        assert f"| {len(set(group) - gaps)} of {len(group)} |" in page
    assert [name for name in gaps if f"`{name.rpartition('.')[2]}`" not in page] == []
