"""`ab --original`, where A is the real Python 2.7."""

import pytest

from compat_callbacks.cli import main
from compat_callbacks.errors import BadInputError
from compat_callbacks.originals import environment
from tests.compare.ab_support import ab
from tests.legacy.scripts import write
from tests.python2.programs import copied

needs_original = pytest.mark.skipif(bool(environment.obstacle()), reason="it exists for x86-64 only")
OLD = """
    import time
    import numpy as np
    began = time.time()
    np.save("weights", np.random.rand(2) * (7 / len("ab")))
    print [u"loss"], 10L, np.random.rand(),
    print "after", time.time() - began
"""


@pytest.mark.slow
@needs_original
def test_prints_and_files_are_compared_and_the_verdict_says_so(tmp_path):
    folder, _ = copied("batches_and_schedule", tmp_path)
    found = ab("main.py", cwd=folder, original=True)
    assert found.ok, str(found)
    assert "5 printed lines; 1 file. Only what the scripts print" in found.summary
    assert "1.15.0 on Python 2.7" in found.a and not (folder / "weights.pkl").exists()


@pytest.mark.slow
@needs_original
@pytest.mark.parametrize(("operator", "verdict"), [("//", "agree"), ("/", "differ")])
def test_a_port_with_another_division_differs(operator, verdict, tmp_path):
    write(tmp_path / "old.py", OLD)
    new = f"""
        import time
        import numpy as np
        began = time.time()
        np.save("weights", np.random.rand(2) * (7 {operator} 2))
        print(["loss"], 10, np.random.rand(), "after", time.time() - began)
    """
    write(tmp_path / "new.py", new)
    found = ab("old.py", "new.py", cwd=tmp_path, original=True)
    assert found.verdict == verdict, str(found)


@pytest.mark.slow
@needs_original
@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("print 'done'", "print no number"),
        ("import random\nprint random.SystemRandom().random()", "differs from itself"),
    ],
)
def test_what_shows_nothing_is_no_proof(source, reason, tmp_path):
    write(tmp_path / "old.py", source)
    found = ab("old.py", cwd=tmp_path, original=True)
    assert found.verdict == "nothing in common" and reason in found.summary


def test_what_needs_a_watched_run_is_refused(tmp_path, capsys):
    script = str(write(tmp_path / "old.py", OLD))
    with pytest.raises(BadInputError, match="the script's own options"):
        ab("old.py", cwd=tmp_path, original=True, steps=3)
    assert main(["migrate", "--to", "compat", script, "--prove", script, "--original"]) == 2
    assert "ab --original" in capsys.readouterr().err
