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


def test_the_warps_give_what_contrib_gave_on_1_15():
    image = np.arange(1, 13, dtype="float32").reshape(3, 4)
    both = kept.compose_transforms(
        kept.angles_to_projective_transforms([0.4], 3, 4),
        kept.translations_to_projective_transforms([1, -0.5]),
    )
    turned = [
        [0.6707, 2.2426, 4.8667, 5.1873],
        [2.3071, 5.1024, 7.8976, 10.6929],
        [3.9673, 8.1333, 9.2325, 4.572],
    ]
    warped = kept.transform(image[None, :, :, None], both, "BILINEAR", [2, 3])
    np.testing.assert_allclose(kept.rotate(image, 0.5, "BILINEAR"), turned, atol=1e-4)
    np.testing.assert_array_equal(
        kept.translate(image, [1, -1]), [[0, 5, 6, 7], [0, 9, 10, 11], [0, 0, 0, 0]]
    )
    np.testing.assert_allclose(both, [[0.9211, -0.3894, -0.6079, 0.3894, 0.9211, -0.4341, 0, 0]], atol=1e-4)
    np.testing.assert_allclose(
        warped[0, :, :, 0], [[0.2219, 1.2545, 3.6132], [0.0078, 4.1618, 6.908]], atol=1e-4
    )
