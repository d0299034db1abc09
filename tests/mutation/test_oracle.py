import pytest

from tests.mutation import oracle
from tests.mutation.contents import MODELS
from tests.mutation.mutants import Mutant, Port
from tests.mutation.oracle import PRINTED, Effect

TEXT = """
import json, time
import keras, numpy as np
began = time.time()
first = keras.layers.Dense(3)
second = keras.layers.Dense(2)
model = keras.Sequential([keras.Input((2,)), first, second])
model.summary()
print("mean %.4f after %.1f s" % (0.5, time.time() - began))
np.save("table.npy", np.array([1.0, 2.0]))
json.dump({"rows": 1000}, open("facts.json", "w"), indent=2)
model.save_weights("last.weights.h5")
"""
LAYERS = ["first = keras.layers.Dense(3)\n", "second = keras.layers.Dense(2)\n"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def mutant(tmp_path):
    def make(old, new, text=TEXT):
        assert old in text
        (tmp_path / "old.py").touch()
        return Mutant(tmp_path, "mutant", text.replace(old, new), "any", 1, Port(tmp_path, "port", text))

    return make


@pytest.mark.parametrize(
    ("old", "new", "effect", "where"),
    [
        ("model.summary()", "pass", Effect.NONE, []),
        ("time.time() - began", "time.time() + began", Effect.NONE, []),
        (", indent=2", "", Effect.NONE, []),
        ("last.weights", "other.weights", Effect.NONE, []),
        ("2.0]", "2.01]", Effect.SLIGHT, ["table.npy"]),
        ("2.0]", "2.03]", Effect.CHANGES, ["table.npy"]),
        ("0.5,", "0.51,", Effect.CHANGES, [PRINTED]),
        ("mean", "other", Effect.CHANGES, [PRINTED]),
        ("1000", "1001", Effect.CHANGES, ["facts.json"]),
        ("model.save_weights", "str", Effect.CHANGES, [MODELS]),
        ("Dense(3)", "Dense(-3)", Effect.CRASHES, []),
    ],
)
def test_only_results_count_and_only_beyond_the_margin(mutant, cache, old, new, effect, where):
    assert oracle.effect_of(mutant(old, new), cache) == (effect, where)


def test_layers_that_only_trade_their_seeds_change_by_chance(mutant, cache):
    traded = mutant("".join(LAYERS), "".join(reversed(LAYERS)))
    assert oracle.effect_of(traded, cache) == (Effect.CHANGES, [MODELS])
    assert oracle.depends_on_chance(traded, cache)
    assert not oracle.depends_on_chance(mutant("Dense(3)", "Dense(3, bias_initializer='ones')"), cache)


def test_a_port_that_does_not_repeat_is_refused(mutant, cache):
    text = "import numpy as np\nnp.save('noise.npy', np.random.default_rng().random(3))"
    with pytest.raises(oracle.UnusablePortError, match="two seeded runs of port differ"):
        oracle.effect_of(mutant("3", "4", text), cache)
