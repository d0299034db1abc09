"""The ledger's entries for saved models. A file's name begins with the status that it must get."""

import tracemalloc

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks.ab.judging.record import Record
from compat_callbacks.ab.results.files.layers import compare_layers
from compat_callbacks.ab.results.files.leeway import Leeway
from compat_callbacks.ab.results.files.models import compare_weights
from compat_callbacks.ab.results.files.outcome import DiffersError, NotComparedError
from compat_callbacks.compare.settings import Settings
from compat_callbacks.recording.plan import Plan
from compat_callbacks.stored.reading import opened
from tests.ab.test_saved_data import misjudged, names
from tests.compare.ab_support import ab

KERAS = """
import contextlib, json, logging, pickle, numpy as np, tensorflow as tf
import keras
B = keras.__version__ > "3"
L, C = keras.layers, keras.callbacks
whole, weights = (".keras", ".weights.h5") if B else (".h5", ".hdf5")
x = np.random.RandomState(0).randn(48, 4).astype("float32")
y = np.eye(2)[(x[:, 0] > 0) * 1]
start = L.Input((4,))
hidden = L.Dense(4, activation="tanh")(L.BatchNormalization()(L.Dense(4)(start)))
logits = L.Dense(2)(hidden)
net = keras.Model(start, L.Activation("softmax")(logits))
net.compile(keras.optimizers.Adam(0.01, epsilon=1e-7), "categorical_crossentropy", metrics=["accuracy"])
net.save_weights("same_untrained" + weights)
if B:
    net.save_weights("other_too_early" + weights)
callbacks = [
    C.ModelCheckpoint("same_{epoch:02d}-{loss:.3f}" + whole),
    C.ModelCheckpoint("other_best" + whole, "loss", save_best_only=not B, mode="max"),
    C.CSVLogger("same.csv"),
    C.LearningRateScheduler(lambda epoch: 0.01),
]
logging.basicConfig(filename="same.log", level=logging.INFO, format="%(asctime)s %(message)s")
logging.info("begins")
with open("same_output.txt", "w") as file, contextlib.redirect_stdout(file):
    net.summary()
    history = net.fit(x, y, 16, epochs=2, callbacks=callbacks).history
    print("loss", history["loss"][-1])
with open("other_output.txt", "w") as file:
    net.summary(print_fn=lambda line: file.write(line + "\\n"))
    file.write("loss %f" % history["loss"][B])
pickle.dump(history, open("same_history.pkl", "wb"))
json.dump({name: [float(v) for v in history[name][B:]] for name in history}, open("other_history.json", "w"))
net.save_weights("other_by_a_step" + weights) if B else None
net.train_on_batch(x, y)
net.save_weights("other_by_a_step" + weights) if not B else net.save_weights("other_lone_b" + weights)
net.save_weights("other_too_early" + weights) if not B else None
net.save("same.h5")
net.save("same_as_weights.h5") if not B else net.save_weights("same_as_weights.weights.h5")
open("same_layers.json", "w").write(net.to_json())
pickle.dump(net.get_weights(), open("same_arrays.pkl", "wb"))
keras.Model(start, logits if B else net.output).save("other_no_softmax" + whole)
for name, model in zip(["other_part", "other_all"][:: 1 - 2 * B], [keras.Model(start, hidden), net]):
    model.save_weights(name + weights)
"""
EXAMPLES = """
def write_examples(wrong_row):
    for name, row in (("same.tfrecord", 0), ("other.tfrecord", wrong_row)):
        example = tf.train.Example()
        example.features.feature["x"].float_list.value.extend(x[row] * (1 + 1e-6 * wrong_row))
        example.features.feature["id"].int64_list.value.extend([-1, 300])
        with tf.io.TFRecordWriter(name) as writer:
            writer.write(example.SerializeToString())
"""
SESSION = """
import numpy as np, tensorflow as tf
x = np.random.RandomState(0).randn(8, 3).astype("float32")
given = tf.placeholder(tf.float32, (None, 3))
w, b = tf.Variable(tf.random_normal((3, 2)), name="w"), tf.Variable(tf.zeros(2), name="b")
output = tf.add(tf.matmul(given, w), b, name="output")
loss = tf.reduce_mean(tf.square(output - 1))
train = tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.get_or_create_global_step())
session, saver = tf.Session(), tf.train.Saver(max_to_keep=None)
session.run(tf.global_variables_initializer())
for step in range(3):
    session.run(train, {given: x})
    saver.save(session, "same_steps/model.ckpt", step)
for name in ("same_sharded", "other_lost", "other_scaled", "forgetful"):
    tf.train.Saver(sharded=True).save(session, "./" + name)
tf.train.Saver([w]).save(session, "./other_first")
tf.train.Saver([b]).save(session, "./other_second")
write_examples(0)
tf.train.write_graph(session.graph_def, "same_steps", "graph.pb", as_text=False)
tf.saved_model.simple_save(session, "same_export", {"x": given}, {"y": output})
frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ["output"])
tf.train.write_graph(frozen, ".", "same_frozen.pb", as_text=False)
"""
TAPE = """
import numpy as np, tensorflow as tf, keras
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2 as freeze
x = np.random.RandomState(0).randn(8, 3).astype("float32")
net = tf.Module()
net.w, net.b = tf.Variable(tf.random.normal((3, 2))), tf.Variable(tf.zeros(2))
net.serve = tf.function(lambda x: x @ net.w + net.b, input_signature=[tf.TensorSpec((None, 3))])
adam = keras.optimizers.Adam(0.01, epsilon=1e-8)
checkpoint = tf.train.Checkpoint(net=net, adam=adam)
for step in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ net.w + net.b - 1))
    adam.apply_gradients(zip(tape.gradient(loss, [net.w, net.b]), [net.w, net.b]))
    checkpoint.save("same_steps/model.ckpt")
checkpoint.write("same_sharded")
tf.train.Checkpoint(w=net.w).write("other_lost")
tf.train.Checkpoint(w=tf.Variable(net.w * 1.001), b=net.b).write("other_scaled")
tf.train.Checkpoint(net=net).write("forgetful")
tf.train.Checkpoint(b=net.b).save("other_first")
tf.train.Checkpoint(w=net.w).save("other_second")
write_examples(1)
tf.saved_model.save(net, "same_export")
tf.io.write_graph(freeze(net.serve.get_concrete_function()).graph, ".", "same_frozen.pb", as_text=False)
"""


def compared(folder, old, new, **options):
    (folder / "old.py").write_text(old)
    (folder / "new.py").write_text(new)
    return ab("old.py", "new.py", cwd=folder, **options)


@pytest.mark.slow
def test_keras_models_are_compared_across_formats(tmp_path, original):
    comparison = compared(tmp_path, KERAS, KERAS, original=True)
    assert misjudged(comparison) == []
    assert len([name for name in names(comparison) if not name.endswith(":optimizer")]) == 20
    assert "same.h5:optimizer" in names(comparison)
    entry = next(entry for entry in comparison.ledger if entry.name == "other_no_softmax.h5")
    line = next(number for number, text in enumerate(KERAS.split("\n"), 1) if "no_softmax" in text)
    assert (entry.line_a, entry.line_b) == (f"old.py:{line}", f"new.py:{line}")


@pytest.mark.slow
def test_a_savers_checkpoints_are_compared_with_object_checkpoints(tmp_path):
    comparison = compared(tmp_path, EXAMPLES + SESSION, EXAMPLES + TAPE)
    assert [entry[:2] for entry in misjudged(comparison)] == [
        ("forgetful", "matched"),
        ("forgetful:optimizer", "differs"),
    ]
    assert len([name for name in names(comparison) if not name.endswith(":optimizer")]) == 13
    assert "same_steps/model.ckpt-0:optimizer" in names(comparison)


@pytest.fixture
def compare(tmp_path):
    """Compares two checkpoints of these arrays, as after a run that trained nothing."""
    plan = Plan("A", "script.py", "plain", [], str(tmp_path), str(tmp_path), None)
    plan.journal_file.touch()
    leeway = Leeway(Record(plan), Record(plan), Settings())

    def compare(a, b):
        for name, arrays in (("a", a), ("b", b)):
            tf.raw_ops.SaveV2(
                prefix=str(tmp_path / name),
                tensor_names=[name.partition(" ")[0] for name in arrays],
                shape_and_slices=[name.partition(" ")[2] for name in arrays],
                tensors=[tf.convert_to_tensor(array) for array in arrays.values()],
            )
        with opened(tmp_path / "a.index") as x, opened(tmp_path / "b.index") as y:
            return compare_weights(x, y, leeway)

    return compare


def test_an_old_cell_matches_its_weights_in_the_layout_of_keras(compare):
    kernel, bias = np.float32(np.random.RandomState(0).randn(5, 8)), np.float32(np.arange(8) / 10)
    old = {"rnn/basic_lstm_cell/kernel": kernel, "rnn/basic_lstm_cell/bias": bias}
    gates = [0, 1, 4, 5, 2, 3, 6, 7]
    new = {
        "0": kernel[:3, gates],
        "1": kernel[3:, gates],
        "2": bias[gates] + np.float32([0, 0, 1, 1, 0, 0, 0, 0]),
    }
    assert compare(old, new) == 3
    with pytest.raises(DiffersError, match="recurrent_kernel"):
        compare(old, {**new, "1": kernel[3:]})


def test_a_kept_activation_is_the_old_one_of_its_name():
    def model(activation):
        layer = {"class_name": "Dense", "config": {"activation": activation}}
        return {"class_name": "Sequential", "config": {"layers": [layer]}}

    kept = model({"class_name": "function", "config": "compat_callbacks>hard_sigmoid"})
    compare_layers(model("hard_sigmoid"), kept)
    with pytest.raises(NotComparedError, match="A's model has sigmoid"):
        compare_layers(model("sigmoid"), kept)


def test_a_partitioned_variable_is_read_whole(compare):
    table = np.arange(12.0).reshape(6, 2)
    assert compare({"table 6 2 0,4:-": table[:4], "table 6 2 4,2:-": table[4:]}, {"0": table}) == 1


def test_weights_that_the_script_named_may_not_change_places(compare):
    first, second = np.arange(3.0), np.ones(3)
    assert compare({"dense_1": first, "dense_2": second}, {"dense": first, "dense_1": second}) == 2
    with pytest.raises(DiffersError):
        compare({"mean": first, "scale": second}, {"mean": second, "scale": first})


def test_a_large_checkpoint_is_compared_in_little_memory(compare):
    large = tf.ones(25_000_000)
    many = {f"weight_{number}": np.full(2, float(number)) for number in range(100)}
    changed = tf.concat([large[1:], [2.0]], 0)
    tracemalloc.start()
    try:
        assert compare({"a": large, **many}, {"b": large, **many}) == 101
        with pytest.raises(DiffersError):
            compare({"a": large}, {"b": changed})
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()
