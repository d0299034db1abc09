import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from compat_callbacks import kept


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 2)])
def test_local_conv1d_is_that_of_keras_2(size, stride):
    import tf_keras

    state = np.random.RandomState(0)
    inputs, kernel = state.rand(2, 8, 3).astype("float32"), state.rand(3, size * 3, 4).astype("float32")
    tensors = map(tf_keras.backend.constant, (inputs, kernel))
    expected = tf_keras.backend.local_conv1d(*tensors, (size,), (stride,))
    np.testing.assert_allclose(kept.local_conv1d(inputs, kernel, [size], [stride]), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "how", "returned"),
    [("words", "untar", "words"), ("words.tar.gz", "untar", "words"), ("all.zip", "extract", "all.zip")],
)
def test_get_file_unpacks_beside_the_archive(tmp_path, name, how, returned):
    source, archive = tmp_path / "a.txt", tmp_path / "archive"
    source.write_text("one")
    if how == "untar":
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(source, "words/a.txt")
    else:
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.write(source, "words/a.txt")
    path = kept.get_file(name, archive.as_uri(), cache_dir=str(tmp_path), **{how: True})
    assert Path(path) == tmp_path / "datasets" / returned
    assert (tmp_path / "datasets/words/a.txt").read_text() == "one"
