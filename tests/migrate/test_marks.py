"""Users' files hold these comments, so each spelling must keep its meaning. This is format 1."""

import pytest

from compat_callbacks.migrate.source.marks import mark_in

FORMAT_1 = {
    # The era, graph mode, standalone Keras, Keras 2.3.
    "# migrated from TensorFlow 1 to compat": ("tf1", True, False, False),
    "# migrated from Keras 2.2 to eager": ("tf1", True, True, False),
    "# migrated from eager TensorFlow 1 to keras3": ("tf1", False, False, False),
    "# migrated from Keras 2.3 on TensorFlow 1 to compat": ("tf1", True, True, True),
    "# migrated from Keras 2.3 on TensorFlow 2 to eager": ("tf1", False, True, True),
    "# migrated from TensorFlow 2 to keras3": ("keras2", False, False, False),
    "# migrated from graph-mode TensorFlow 2 to eager": ("keras2", True, False, False),
}


@pytest.mark.parametrize("comment", FORMAT_1)
def test_a_mark_of_format_1_is_read(comment):
    mark = mark_in(f"import keras  {comment}\n")
    age = mark.origin
    assert (age.era, age.graph_mode, bool(age.standalone), age.keras_2_3) == FORMAT_1[comment]
    assert (mark.step, mark.comment) == (comment.split()[-1], comment)
