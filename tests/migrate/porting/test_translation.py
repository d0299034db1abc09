import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import kept
from compat_callbacks.kept.sessions.collecting import fresh_collections
from compat_callbacks.migrate.porting.translation.entries import ENTRIES
from compat_callbacks.originals.environment import process_environment

from . import old_calls
from .spelling import Spelling

SAVED = Path(__file__).parents[2] / "data" / "vocabularies"
pytestmark = pytest.mark.parametrize("runtime", ["keras3"])


@pytest.fixture(scope="module")
def in_original(original, tmp_path_factory):
    results = tmp_path_factory.mktemp("original") / "results.json"
    command = [original, old_calls.__file__, results]
    done = subprocess.run(command, capture_output=True, text=True, env=process_environment())
    assert done.returncode == 0, done.stderr
    return json.loads(results.read_text())


def ported(keras, call, **inputs):
    """A function that evaluates the translated call, and the objects that were made for it."""
    spelling = Spelling(doubles={"dtype": "float64"})
    text = spelling.text(call)
    names = {"tf": tf, "keras": keras, "kept": kept, **inputs}
    made = [eval(each, names) for each in spelling.made]
    return lambda: tf.convert_to_tensor(eval(text, {**names, "made": made})), made


@pytest.mark.slow
@pytest.mark.parametrize("call", old_calls.CALLS)
def test_a_call_gives_the_values_gradients_and_updates_of_1_15(keras, in_original, call):
    assert "error" not in in_original[call]
    tf.random.set_seed(None)
    inputs = {name: tf.constant(value) for name, value in old_calls.INPUTS.items()}
    evaluate, made = ported(keras, call, **inputs)
    if not all(isinstance(each, tf.Variable) for each in made):
        evaluate()
    weights = {}
    for weight in filter(old_calls.is_set, kept.weights_of(made)):
        kind, value = old_calls.weight_for(weight.name, weight.shape)
        weight.assign(value)
        if weight.trainable or kind not in weights:
            weights[kind] = weight
    sources = {name: each for name, each in inputs.items() if each.dtype.is_floating}
    with fresh_collections(), tf.GradientTape() as tape:
        tape.watch(sources)
        value = evaluate()
        loss = old_calls.summed(tf, value) + sum(kept.penalties_of(made))
        kept.update_averages()
    sources |= {kind: weight for kind, weight in weights.items() if weight.trainable}
    gradients = zip(sources, tape.gradient(loss, list(sources.values())), strict=True)
    found = {
        "value": value,
        "loss": loss,
        **{f"gradient of {name}": each for name, each in gradients if each is not None},
        **{kind: weight for kind, weight in weights.items() if "moving" in kind},
    }
    expected = dict(in_original[call])
    assert value.dtype.name == expected.pop("dtype")
    assert found.keys() == expected.keys()
    for name, each in found.items():
        array = tf.convert_to_tensor(each).numpy()
        assert array.shape == np.shape(expected[name]), name
        np.testing.assert_allclose(array, expected[name], rtol=1e-4, atol=2e-5, err_msg=name)


@pytest.mark.parametrize(
    ("initializer", "mean", "deviation"),
    [
        ("None", 0, 0.1),
        ("tf.random_normal_initializer()", 0, 1),
        ("tf.random_normal_initializer(2.0)", 2, 1),
        ("tf.random_uniform_initializer()", 0.5, 12**-0.5),
        ("tf.truncated_normal_initializer", 0, 0.88),
    ],
)
def test_layers_get_their_own_repeatable_weights_and_leave_pythons_random_alone(
    keras, initializer, mean, deviation
):
    def kernels():
        eval(Spelling().text("tf.set_random_seed(1)"))
        shared = eval(Spelling().text(initializer))
        call = f"tf.layers.dense(x, 100, kernel_initializer={shared and 'shared'})"
        evaluate, made = ported(keras, f"[{call}, {call}]", x=tf.ones([1, 100]), shared=shared)
        evaluate()
        return [layer.kernel.numpy() for layer in made]

    state = random.getstate()
    first, second = kernels()
    assert not np.array_equal(first, second)
    np.testing.assert_array_equal(kernels(), [first, second])
    np.testing.assert_allclose([first.mean(), first.std()], [mean, deviation], atol=0.05 * deviation)
    assert random.getstate() == state
    tf.random.set_seed(None)


def test_a_traced_batch_normalization_moves_only_when_asked_and_training(keras):
    layer, rows = kept.BatchNorm(momentum=0.5), tf.constant([[2.0], [6.0]])

    @tf.function
    def step(training, moves):
        with fresh_collections():
            layer(rows, training=training)
            if moves:
                kept.update_averages()

    for training, moves, mean in [(True, False, 0), (False, True, 0), (True, True, 2)]:
        step(tf.constant(training), moves)
        assert layer.moving_mean.numpy() == [mean]


def test_flags_are_read_when_first_used(keras, monkeypatch):
    import absl.flags

    monkeypatch.setattr(sys, "argv", ["train.py", "--rate=0.5", "--unknown"])
    values = absl.flags.FlagValues()
    flags = kept.LazyFlags(values)
    absl.flags.DEFINE_float("rate", 0.1, "", flag_values=values)
    assert flags.rate == 0.5
    flags.rate = 0.2
    assert values.rate == flags["rate"].value == 0.2


def test_each_kept_name_of_the_table_exists(keras):
    named = {entry.name.removeprefix("kept.") for entry in ENTRIES.values() if "kept." in (entry.name or "")}
    assert len(named) > 40
    assert named <= set(kept.__all__)


def test_a_vocabulary_is_restored_from_its_own_file_and_from_contribs(keras, tmp_path):
    kept.VocabularyProcessor(3).fit(["a good film"]).save(str(tmp_path / "vocabulary"))
    for path in (tmp_path / "vocabulary", *SAVED.glob("vocabulary_*.pickle")):
        restored = kept.VocabularyProcessor.restore(str(path))
        assert [list(row) for row in restored.transform(["film bad a good"])] == [[3, 0, 1]]


def test_each_step_and_each_dropout_draws_its_own_noise_after_a_seed(keras):
    def masks():
        return [kept.dropout(tf.ones([64]), 0.5, tf.constant(True)) for _ in range(2)]

    tf.random.set_seed(1)
    steps = [masks, masks, *[lambda: [tf.random.normal([2])]] * 2]
    drawn = [tuple(noise) for body in steps for noise in kept.step()(body)()]
    tf.random.set_seed(None)
    assert len(set(drawn)) == 6
