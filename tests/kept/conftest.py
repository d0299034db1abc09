import importlib

import pytest


@pytest.fixture
def kept(runtime):
    return importlib.import_module("compat_callbacks.kept" + ("" if runtime == "keras3" else ".tf_keras"))
