"""The generated programs give under `run` what they gave on the original, but for the known gaps."""

import pytest

from tests import programs
from tests.programs import routes

# One program for each silent difference that tf-keras has.
QUICK = (
    *("*masked.Softmax-over_time", "*masked.ReLU", "*masked.BatchNormalization", "*Dot-rank_4", "*save_freq"),
    *("*binary_crossentropy-softmax", "*crossentropy-sequences", "*optimizer.adagrad"),
)


@pytest.mark.versions
def test_tf_keras_has_none_of_its_silent_differences():
    sources = programs.programs(*(f"tf_keras.{pattern}" for pattern in QUICK))
    assert routes.outcomes("run graph", sources) == dict.fromkeys(sources, routes.SAME)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("route", "api"), [("run graph", "keras"), ("run graph", "tf_keras"), ("run eager", "tf_keras")]
)
@pytest.mark.parametrize("kinds", ["layer masked", "loss metric optimizer", "callback feeding"])
def test_each_program_gives_the_recorded_values_or_has_its_known_gap(kinds, api, route):
    sources = programs.programs(*(f"{api}.{kind}.*" for kind in kinds.split()))
    assert routes.outcomes(route, sources) == routes.expected(route, sources)


def test_each_program_is_recorded_and_each_gap_names_one_and_has_a_reason():
    assert programs.generated().keys() == programs.recorded().keys()
    assert all(map(programs.programs, QUICK))
    assert tuple(routes.gaps()) == routes.ROUTES
    for route, gaps in routes.gaps().items():
        assert gaps.keys() <= routes.programs_on(route).keys()
        assert [
            name for name, gap in gaps.items() if not gap.startswith("reported") and ": " not in gap
        ] == []
