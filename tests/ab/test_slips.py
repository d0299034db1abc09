"""Plants slips in faithful ports. Each must be found and placed, and the ports themselves must pass."""

import dataclasses

import pytest

from compat_callbacks.ab.experiment import Experiment, sides_of
from compat_callbacks.ab.sides import run_sides
from compat_callbacks.ab.tries import Tries
from compat_callbacks.compare.settings import Settings
from tests.ab.slips import MODELS
from tests.compare.ab_support import fork

pytestmark = pytest.mark.slow
SLIPS = {f"{name}: {slip[0]}": (name, *slip[1:]) for name, model in MODELS.items() for slip in model.slips}


@pytest.fixture(scope="module")
def against_old(tmp_path_factory):
    """Compares a port with a model's old script, which is run only once."""
    sides_a = {}

    def taking_turns(side, trace):
        side.plan = dataclasses.replace(side.plan, takes_turns=True, trace=trace or side.plan.trace)
        run_sides([side], fork)
        return side

    def compare(name, port):
        project = tmp_path_factory.mktemp("project")
        (project / "old.py").write_text(MODELS[name].old)
        (project / "new.py").write_text(port)
        experiment = Experiment("old.py", "new.py", old_folder=str(project), new_folder=str(project))
        a, b = sides_of(experiment, Settings(), tmp_path_factory.mktemp("scratch"))
        a = sides_a[name] = sides_a.get(name) or taking_turns(a, None)
        return Tries(Settings(), (), None, fork).best(a, taking_turns(b, a.plan.trace)).comparison

    return compare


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
