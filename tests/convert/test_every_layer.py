"""Each layer class, optimizer and way of connecting them, as saved by the originals."""

import json
import subprocess

import pytest

from compat_callbacks.errors import BadInputError
from compat_callbacks.originals import environment
from tests.convert.support import DATA, assert_behaves_as_recorded, converted

pytestmark = pytest.mark.slow

LOCAL = {"LocallyConnected1D", "LocallyConnected2D"}
REFUSED = {
    "keras": {"ConvRNN2D", "Highway", "MaxoutDense"},
    "tf.keras": {"DenseFeatures", "PeepholeLSTMCell"},
    "keras1": set(),
}


@pytest.fixture(scope="module", params=REFUSED)
def saved(request, original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    python = environment.original_python(keras="1.2.2") if request.param == "keras1" else original
    command = [python, DATA / "save_models.py", folder, request.param]
    done = subprocess.run(command, env=environment.process_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return request.param, [folder / f"{name}.h5" for name in json.loads(done.stdout.splitlines()[-1])]


@pytest.mark.parametrize("target", ["keras3", "tf-keras"])
def test_it_predicts_and_trains_the_same_or_is_refused_by_name(saved, target, tmp_path, subtests):
    api, files = saved
    assert len(files) > (3 if api == "keras1" else 90)
    for old in files:
        with subtests.test(old.stem):
            if old.stem in REFUSED[api] or (old.stem in LOCAL and target == "keras3"):
                with pytest.raises(
                    BadInputError, match=rf"\({old.stem.replace('ConvRNN2D', 'ConvLSTM2DCell')}\)"
                ):
                    converted(old, tmp_path, "--to", target)
            else:
                assert_behaves_as_recorded(converted(old, tmp_path, "--to", target)[0], old)
