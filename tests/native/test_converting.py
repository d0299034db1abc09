from compat_callbacks.convert.parts_module import write_beside
from tests.convert.support import DATA, SAVED, convert


def test_a_model_gets_its_parts_beside_it_and_a_second_model_adds_its_own(tmp_path):
    (tmp_path / "kept.py").write_text("mine = 1\n")
    module = tmp_path / "kept_parts.py"
    assert "kept_parts.py has" in write_beside(tmp_path / "a.keras", DATA / "format_1" / "activity.keras")
    assert "class SummedOverBatch(" in module.read_text() and "class Lambda(" not in module.read_text()
    write_beside(tmp_path / "b.keras", DATA / "format_1" / "scaled_by_lambda.keras")
    assert "class SummedOverBatch(" in module.read_text() and "class Lambda(" in module.read_text()
    assert (tmp_path / "kept.py").read_text() == "mine = 1\n"


def test_a_model_for_tf_keras_gets_no_module(tmp_path, capsys):
    code, text = convert(capsys, SAVED / "small_unet.h5", tmp_path / "new.h5", "--module", "--to", "tf-keras")
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert "--module needs Keras 3" in text
