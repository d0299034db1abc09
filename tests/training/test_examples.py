import pytest

from tests.logs import Logged
from tests.processes import run_python


@pytest.mark.parametrize(
    ("command", "checkpoint"),
    [
        (["get_callbacks_digits.py", "--graph"], "model.ckpt-0005.index"),
        (["keras_trainer_digits.py"], "ckpnt/best.*"),
    ],
    ids=["get_callbacks", "KerasTrainer"],
)
def test_the_example_learns_and_leaves_its_files(command, checkpoint, tmp_path, pytestconfig):
    result = run_python(*command, tmp_path, cwd=pytestconfig.rootpath / "examples")
    assert result.returncode == 0, result.stderr
    assert float(result.stdout.rpartition("Validation accuracy:")[2]) > 0.75
    assert Logged(tmp_path).steps("validation/epoch_loss") == list(range(5))
    assert list(tmp_path.glob(checkpoint))
