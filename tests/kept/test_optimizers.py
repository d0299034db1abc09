import json
from pathlib import Path

import numpy as np
import pytest

from tests.data.kept import record_steps

pytestmark = pytest.mark.versions
STEPS = json.loads(Path(record_steps.__file__).with_name("steps.json").read_text())


@pytest.mark.parametrize("runtime", ["keras3", pytest.param("graph", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", STEPS)
def test_the_steps_are_those_of_the_original(keras, kept, name):
    if name == "clipped":
        optimizer = kept.SGD(0.1, decay=0.5, global_clipnorm=0.8, clipvalue=0.5)
    else:
        optimizer = getattr(kept, name)(**record_steps.OPTIMIZERS[name])
    again = type(optimizer).from_config(optimizer.get_config())
    np.testing.assert_allclose(record_steps.trained(keras, again)[1], STEPS[name], rtol=1e-3, atol=1e-9)
