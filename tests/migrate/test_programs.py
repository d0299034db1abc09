"""After each step the generated programs give what they gave on the original, but for the known gaps."""

import os
import random

import pytest

from compat_callbacks.old_apis.idioms import STEPS
from tests import programs
from tests.programs import routes

SAMPLE_SIZE = 30


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS)
def test_no_gap_has_opened_or_closed(step):
    """All known gaps and a sample of the rest. `make test-programs` takes every program."""
    sources = programs.programs()
    if not os.environ.get("ALL_PROGRAMS"):
        names = [*random.Random(step).sample(sorted(sources), SAMPLE_SIZE), *routes.gaps()[step]]
        sources = {name: sources[name] for name in names}
    assert routes.outcomes(step, sources) == routes.expected(step, sources)
