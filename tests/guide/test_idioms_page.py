import ast

import pytest

from compat_callbacks.cli import main
from compat_callbacks.old_apis.idioms import IDIOMS, STEPS
from tests.guide import idioms_page
from tests.guide.pages import sections
from tests.migrate.support import OLD_IMPORTS, assert_migrates, findings, migrated, sides


def test_the_page_is_the_catalogue():
    assert idioms_page.PAGE.read_text() == idioms_page.text(), "run `make guide`"
    assert sorted(sections("idioms.md")) == sorted(IDIOMS)


OF_RULES = {name for name, idiom in IDIOMS.items() if idiom.step in STEPS}


@pytest.mark.parametrize("name", sorted(OF_RULES - {"python2-syntax", "python2-meaning"}))
def test_the_example_is_what_check_finds_and_migrate_does(name):
    idiom = IDIOMS[name]
    step = idiom.step
    imports = OLD_IMPORTS if step == "compat" else migrated(OLD_IMPORTS, STEPS[STEPS.index(step) - 1])[0]
    before, after, _ = sides(idiom.example, imports)
    found = {(each.step, each.changes is not None) for each in findings(before, step) if each.idiom is idiom}
    assert found == {(step, idiom.automatic)}
    if idiom.automatic:
        assert_migrates(idiom.example, step, imports)
    else:
        assert name in {left for _, left in migrated(before, step)[1]}
        ast.parse(after)


def test_explain_prints_each_idiom_and_lists_them(capsys):
    for name, idiom in IDIOMS.items():
        assert main(["explain", name]) == 0
        shown = capsys.readouterr().out
        assert idiom.summary in shown and idiom.example in shown
    assert main(["explain"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == sorted(IDIOMS)


def test_explain_suggests_a_name(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["explain", "rnn-default"])
    assert "Did you mean rnn-defaults" in capsys.readouterr().err
