import difflib

import pytest

from compat_callbacks.cli import main
from tests.compare.ab_support import ab
from tests.guide.pages import GUIDE, SCRIPTS, blocks
from tests.migrate.support import migrated

STEPS = [
    ("original", "compat", "2-compat.md"),
    ("compat", "eager", "3-eager.md"),
    ("eager", "keras3", "4-keras3.md"),
]


def text(name):
    return (SCRIPTS / f"{name}.py").read_text()


def changes(diff_lines):
    return [
        sorted(line for line in diff_lines if line.startswith(sign) and line[1:].strip()) for sign in "-+"
    ]


@pytest.mark.parametrize(("before", "step", "page"), STEPS)
def test_migrate_produces_the_script_and_the_page_shows_its_diff(before, step, page):
    assert migrated(text(before), step) == migrated(text("original"), step) == (text(step), [])
    diff = list(difflib.unified_diff(text(before).splitlines(), text(step).splitlines()))[2:]
    (shown,) = blocks((GUIDE / page).read_text(), "diff")
    assert changes(shown.splitlines()) == changes(diff)


@pytest.mark.slow
@pytest.mark.parametrize(("before", "step"), [("original", None), *(step[:2] for step in STEPS)])
def test_each_step_trains_as_the_one_before(tmp_path, before, step):
    old, new = SCRIPTS / f"{before}.py", step and SCRIPTS / f"{step}.py"
    result = ab(
        old,
        new,
        cwd=tmp_path,
        args=["logs"],
        plain_old=before != "original",
        epochs=1,
        keep=str(tmp_path / "kept"),
    )
    assert result.ok, str(result)
    assert any(found.name.endswith("_grad") and found.name_a and found.name_b for found in result.series), (
        result
    )
    assert (tmp_path / "kept" / "B" / "files" / "logs" / "best.h5").exists()


def test_the_first_page_quotes_what_check_prints(monkeypatch, capsys):
    monkeypatch.chdir(SCRIPTS)
    main(["check", "original.py"])
    (quoted,) = [
        line for line in (GUIDE / "1-run.md").read_text().splitlines() if line.startswith("original.py:")
    ]
    assert quoted in capsys.readouterr().out.splitlines()
