import gc
import importlib
import os

import numpy as np
import pytest
from hypothesis import settings

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest test starts first, or it would run on alone with a core idle."""
    items.sort(key=lambda item: item.path.name != "test_keras_own_suite.py")


def pytest_runtest_logfinish():
    """Deleting a tf.data iterator takes about as long as it has lived, so none may wait for a later test.

    Freezing what survives keeps the next collection quick.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(params=["graph", "eager", "keras3"])
def runtime(request):
    """Each runtime's name. Narrow it with `@pytest.mark.parametrize("runtime", [...])`."""
    return request.param


@pytest.fixture
def keras(runtime):
    """The runtime's Keras module, with fresh layer names. Graph mode gets a graph of its own."""
    import tensorflow as tf

    module = importlib.import_module("keras" if runtime == "keras3" else "tf_keras")
    if runtime == "keras3":
        if not hasattr(module, "ops"):
            pytest.skip("this TensorFlow comes with Keras 2")
        module.backend.clear_session(free_memory=False)
        yield module
        return
    module.backend.clear_session()
    if runtime == "eager":
        yield module
        return
    with tf.Graph().as_default():
        yield module


@pytest.fixture(scope="session")
def original():
    """The Python of the real TensorFlow 1.15.5 with Keras 2.2.4. The first use builds it."""
    from compat_callbacks.originals import environment

    if reason := environment.obstacle():
        pytest.skip(reason)
    return environment.original_python()


@pytest.fixture
def saves_weights(keras):
    if np.__version__ < "2" and hasattr(keras, "ops"):
        pytest.skip("Keras 3.16 saves no weights with NumPy 1")
