"""A script whose fits are interrupted, and which is then run again."""

import pytest

from tests.models import DATA
from tests.processes import run_python


@pytest.mark.slow
def test_no_fit_takes_anothers_backup_and_the_best_file_stays(tmp_path):
    for run in ("first", "second"):
        result = run_python(DATA / "backup_script" / "resume.py", run, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
    refusal, _, one, other, *stopping = result.stdout.splitlines()
    assert refusal.startswith("other_arrays is refused") and "other training data" in refusal
    assert list(tmp_path.glob("backup_other_arrays/*.json"))
    assert one != other
    assert all(line.startswith(f"kept_ensemble epochs {list(range(8))}") for line in (one, other))
    assert stopping[:2] == [line.replace("_unbroken", "") for line in stopping[2:]]
    assert "epochs [0, 1, 2, 3, 4] " in stopping[0] and stopping[1].endswith("val_loss 2.559")
    assert result.stderr.count("BackupAndRestore: resuming") == 1
