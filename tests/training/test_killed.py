import signal

import numpy as np
import pytest

from tests.processes import run_python
from tests.training.runs import assert_same_weights, model_of, train

pytestmark = pytest.mark.slow

# Each start goes on from the one before: the moment of its death, and its first epoch and batch.
STARTS = [
    ("between epochs", "0 0"),
    ("in mid-epoch", "1 0"),
    ("in the checkpoint", "1 3"),
    ("before the manifest", "2 0"),
    ("never", "2 2"),
]


def test_a_killed_process_ends_with_the_weights_of_an_unbroken_run(keras, runtime, tmp_path, pytestconfig):
    backup = tmp_path / "backup"
    others = ["notes.txt", "checkpoint", "ckpt-1.index", "chief/x", "compat_callbacks_backup.json.old"]
    (backup / "chief").mkdir(parents=True)
    for name in others:
        (backup / name).write_text(name)
    for moment, first_batch in STARTS:
        result = run_python(
            "-m", "tests.training.killed_fit", runtime, tmp_path, moment, cwd=pytestconfig.rootpath
        )
        assert result.returncode == (0 if moment == "never" else -signal.SIGKILL), result.stderr
        assert result.stdout.splitlines()[0] == first_batch
    unbroken = model_of(keras)
    losses = train(unbroken, []).history["loss"]
    rows = np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1, usecols=(0, 1))
    np.testing.assert_allclose(rows, list(enumerate(losses)), rtol=1e-5)
    assert_same_weights(list(np.load(tmp_path / "weights.npz").values()), unbroken.get_weights())
    left = {str(path.relative_to(backup)): path.read_text() for path in backup.rglob("*") if path.is_file()}
    assert left == {name: name for name in others}
