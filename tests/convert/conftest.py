import pytest


@pytest.fixture(autouse=True)
def _needs_keras_3():
    if not hasattr(pytest.importorskip("keras"), "ops"):
        pytest.skip("this TensorFlow comes with Keras 2")
