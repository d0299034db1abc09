import ast
import re

import pytest

from compat_callbacks.old_apis.idioms import IDIOMS, STEPS
from tests.guide.pages import blocks, sections
from tests.migrate.support import OLD_IMPORTS, assert_migrates, findings, migrated, sides

SECTIONS = sections("idioms.md")


def test_every_idiom_has_its_section():
    assert sorted(SECTIONS) == sorted(IDIOMS)


@pytest.mark.parametrize("name", sorted(set(SECTIONS) - {"python2-syntax"}))
def test_the_example_is_what_check_finds_and_migrate_does(name):
    step, loudness, who = re.match(r"\n\*(\w+), (\w+), by (\w+)\*", SECTIONS[name]).groups()
    diff = blocks(SECTIONS[name], "diff")[0]
    imports = OLD_IMPORTS if step == "compat" else migrated(OLD_IMPORTS, STEPS[STEPS.index(step) - 1])[0]
    before, after, _ = sides(diff, imports)
    found = {
        (finding.step, finding.idiom.silent, finding.changes is not None)
        for finding in findings(before, step)
        if finding.idiom.name == name
    }
    assert found == {(step, loudness == "silent", who == "migrate")}
    if who == "migrate":
        assert_migrates(diff, step, imports)
    else:
        assert name in {idiom for _, idiom in migrated(before, step)[1]}
        ast.parse(after)
