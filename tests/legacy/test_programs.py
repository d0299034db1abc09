"""The generated programs give under `run` what they gave on the original. docs/coverage.md has the gaps."""

import pytest

from tests import programs
from tests.processes import PythonProcess

_CLIPPED = "today's graph optimizer rounds the logarithm of a clipped probability differently"
_MEANS = "a logged mean weighs each batch by its size"
# Mode: pattern: reason. Each of these must still differ.
GAPS = {
    "graph": {"tf_keras.loss.binary_crossentropy-softplus": _CLIPPED},
    "eager": {
        "tf_keras.loss.binary_crossentropy-softplus": _CLIPPED,
        **{
            f"tf_keras.feeding.{subject}": _MEANS
            for subject in (
                "generator",
                "sequence",
                "dataset*",
                "two_heads",
                "add_loss",
                "evaluate_generator",
            )
        },
        "tf_keras.feeding.generator-of_lists": "a list from a generator is unpacked as a tuple is",
        "tf_keras.feeding.head_without_loss": "an output without a loss needs targets too",
    },
}
# One program for each silent difference that tf-keras has.
QUICK = (
    *("*masked.Softmax-over_time", "*masked.ReLU", "*masked.BatchNormalization", "*Dot-rank_4", "*save_freq"),
    *("*binary_crossentropy-softmax", "*crossentropy-sequences", "*optimizer.adagrad"),
)


def require_the_recorded_values(sources, mode, folder, subtests):
    def start(*arguments):
        command = ("-m", "compat_callbacks", "run", "--mode", mode, *arguments)
        return PythonProcess(*command, cwd=folder).wait()

    is_standalone = next(iter(sources)).startswith("keras.")
    found, expected = programs.results(sources, folder, start, is_standalone), programs.recorded()
    for name in sources:
        with subtests.test(name):
            gap = next(
                (why for pattern, why in GAPS[mode].items() if programs.matches(name, [pattern])), None
            )
            assert programs.agree(found[name], expected[name]) != bool(gap), (found[name], expected[name])
            if gap:
                pytest.xfail(gap)


@pytest.mark.versions
def test_tf_keras_has_none_of_its_silent_differences(tmp_path, subtests):
    sources = programs.programs(*(f"tf_keras.{pattern}" for pattern in QUICK))
    require_the_recorded_values(sources, "graph", tmp_path, subtests)


@pytest.mark.slow
@pytest.mark.parametrize("mode", GAPS)
@pytest.mark.parametrize("api", programs.APIS)
@pytest.mark.parametrize("kinds", ["layer masked", "loss metric optimizer", "callback feeding"])
def test_each_program_gives_the_recorded_values(kinds, api, mode, tmp_path, subtests):
    sources = programs.programs(*(f"{api}.{kind}.*" for kind in kinds.split()))
    require_the_recorded_values(sources, mode, tmp_path, subtests)


def test_each_program_is_recorded_and_each_gap_names_one():
    assert programs.generated().keys() == programs.recorded().keys()
    assert all(map(programs.programs, (*GAPS["graph"], *GAPS["eager"], *QUICK)))
