"""Users' files hold these comments, so each spelling must keep its meaning."""

import pytest

from compat_callbacks.dating.marks import Mark, mark_in
from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_script

# TensorFlow, the standalone Keras, and the mode.
FORMAT_1 = {
    "# migrated from TensorFlow 1 to compat": ("1.15.5", None, "graph"),
    "# migrated from Keras 2.2 to eager": ("1.15.5", "2.2.4", "graph"),
    "# migrated from eager TensorFlow 1 to keras3": ("1.15.5", None, "eager"),
    "# migrated from Keras 2.3 on TensorFlow 1 to compat": ("1.15.5", "2.3.1", "graph"),
    "# migrated from Keras 2.3 on TensorFlow 2 to eager": ("2.1.4", "2.3.1", "eager"),
    "# migrated from TensorFlow 2 to keras3": ("2.4.4", None, "eager"),
    "# migrated from graph-mode TensorFlow 2 to eager": ("2.4.4", None, "graph"),
}
FORMAT_2 = {
    "# migrated from TensorFlow 1 to compat (TensorFlow 1.12.0)": ("1.12.0", None, "graph"),
    "# migrated from Keras 2.2 to eager (TensorFlow 1.15.5, Keras 2.1.2)": ("1.15.5", "2.1.2", "graph"),
    "# migrated from TensorFlow 2 to keras3 (TensorFlow 2.12.1)": ("2.12.1", None, "eager"),
}


@pytest.mark.parametrize(("comment", "expected"), [*FORMAT_1.items(), *FORMAT_2.items()])
def test_a_mark_dates_the_files_that_run_with_it(comment, expected, tmp_path):
    (tmp_path / "done.py").write_text(f"import tf_keras as keras  {comment}\n")
    (tmp_path / "main.py").write_text("import done\n")
    release = date_script(tmp_path / "main.py", Asked())
    assert (release.tensorflow, release.keras if release.is_standalone else None, release.mode) == expected
    assert Mark.of(release, mark_in(comment).step).comment == comment


def test_a_mark_of_format_1_leaves_the_exact_release_to_the_pins(tmp_path):
    (tmp_path / "requirements.txt").write_text("keras==2.1.2\ntensorflow==2.15.0")
    (tmp_path / "main.py").write_text("import tf_keras  # migrated from Keras 2.2 to compat\n")
    release = date_script(tmp_path / "main.py", Asked()).settled()
    assert (release.tensorflow, release.keras) == ("1.15.5", "2.1.2")
