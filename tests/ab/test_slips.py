"""Plants slips in faithful ports. Each must be found and placed, and the ports themselves must pass."""

import functools

import pytest

from tests.ab.slips import MODELS
from tests.compare.ab_support import OldSide

pytestmark = pytest.mark.slow
SLIPS = {f"{name}: {slip[0]}": (name, *slip[1:]) for name, model in MODELS.items() for slip in model.slips}


@pytest.fixture(scope="module")
def against_old(tmp_path_factory):
    """Compares a port with a model's old script, which is run only once."""

    @functools.cache
    def old_side(name):
        project = tmp_path_factory.mktemp("project")
        (project / "old.py").write_text(MODELS[name].old)
        return OldSide(project, tmp_path_factory.mktemp("scratch"))

    return lambda name, port: old_side(name).against(port)


@pytest.mark.parametrize("name", MODELS)
def test_a_faithful_port_agrees(against_old, name):
    comparison = against_old(name, MODELS[name].port)
    assert comparison.ok, str(comparison)


@pytest.mark.parametrize(("name", "right", "wrong", "kinds", "place"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_found_and_placed(against_old, name, right, wrong, kinds, place):
    assert MODELS[name].port.count(right) == 1
    comparison = against_old(name, MODELS[name].port.replace(right, wrong))
    assert comparison.verdict == "differ", str(comparison)
    assert comparison.cause.kind in kinds.split() and place in comparison.cause.place, str(comparison)
