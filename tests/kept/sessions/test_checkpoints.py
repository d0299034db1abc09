import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import kept

FIXTURE = Path(__file__).parents[2] / "data" / "kept" / "saver"
OLD = SimpleNamespace(**runpy.run_path(str(FIXTURE / "write.py")))


def contents(path):
    reader = tf.train.load_checkpoint(str(path))
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


def assert_same_files(path, expected):
    ours, theirs = contents(path), contents(expected)
    assert ours.keys() == theirs.keys()
    for name, value in theirs.items():
        np.testing.assert_allclose(ours[name], value, rtol=2e-5, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("runtime", ["keras3"])
def test_every_optimizer_trains_saves_and_restores_as_on_the_real_1_15(keras, tmp_path):
    models, names, averages = [], [], kept.ExponentialMovingAverage(0.9)
    for index, (kind, options) in enumerate(OLD.OPTIMIZERS):
        count = tf.Variable(np.int64(0), trainable=False)
        optimizer = OLD.optimizer_of(kept, kind, options, None, count)
        models.append((tf.Variable(OLD.TABLE), keras.Variable(OLD.KERNEL), count, optimizer))
        names += [f"{name}{index}" for name in ("table", "kernel", "count")]

    @kept.step(tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.float32))
    def train(rows, rate):
        for table, kernel, count, optimizer in models:
            with tf.GradientTape() as tape:
                loss = OLD.loss_of(tf, table, kernel, rows)
            optimizer.at_rate(rate).minimize(loss, tape, global_step=count)
        averages.apply([kernel])

    checkpoints = kept.Checkpoints(models, averages, names=names)
    for feed in OLD.FEEDS:
        train(*feed)
    assert_same_files(checkpoints.save(tmp_path / "trained"), FIXTURE / "model-3")
    train([0], 0.5)
    checkpoints.restore(tf.train.latest_checkpoint(FIXTURE))
    assert_same_files(checkpoints.save(tmp_path / "restored"), FIXTURE / "model-3")


@pytest.mark.parametrize("folder", ["runs", "{}/runs", ""])
@pytest.mark.parametrize("most", [2, None])
def test_files_and_their_list_are_a_savers(folder, most, tmp_path, monkeypatch):
    def written(place, save):
        place.mkdir()
        monkeypatch.chdir(place)
        paths = [save(str(Path(folder.format(place), "model")), step) for step in (1, 2, 1, 3)]
        files = sorted(str(path) for path in Path().rglob("*"))
        return repr((paths, files, next(Path().rglob("checkpoint")).read_text())).replace(str(place), "")

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.Variable(1.0).initializer)
        saver = tf.compat.v1.train.Saver(max_to_keep=most)
        expected = written(tmp_path / "old", lambda *args: saver.save(session, *args, write_meta_graph=False))
    assert written(tmp_path / "new", kept.Checkpoints(tf.Variable(1.0), max_to_keep=most).save) == expected


@pytest.mark.parametrize(
    ("second", "names", "error", "message"),
    [
        (0.0, ["a", "c"], tf.errors.NotFoundError, "has no c"),
        ([0.0], ["a", "b"], ValueError, r"b as float32 of the shape \(1,\)"),
        (0, ["a", "b"], ValueError, "b as int32"),
        (0.0, ["a", "b", "lazy"], ValueError, "not built yet"),
    ],
)
def test_a_restore_is_whole_or_not_at_all(second, names, error, message, tmp_path):
    path = kept.Checkpoints(tf.Variable(1.0), tf.Variable(2.0), names=["a", "b"]).save(tmp_path / "model")
    first = tf.Variable(0.0)
    with pytest.raises(error, match=message):
        kept.Checkpoints(first, tf.Variable(second), names=names).restore(path)
    assert float(first) == 0


def test_weights_without_names_go_by_position_and_must_all_be_there(tmp_path):
    path = kept.Checkpoints(tf.Variable(1.0), tf.Variable(2.0), names=["a"]).save(tmp_path / "model")
    weights = [tf.Variable(0.0)]
    checkpoints = kept.Checkpoints(weights)
    for unfinished in (checkpoints, kept.Checkpoints(kept.GRUCell(2))):
        with pytest.raises(ValueError, match="not built yet"):
            unfinished.restore(path)
    weights.append(tf.Variable(0.0))
    checkpoints.restore(path)
    assert list(map(float, weights)) == [1, 2]


def test_slots_load_from_any_scope_and_before_the_first_trace(tmp_path):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        weight = tf.Variable(1.0, name="w")
        with tf.compat.v1.variable_scope("train"):
            train = tf.compat.v1.train.AdamOptimizer(0.1).minimize(weight**2)
        session.run(tf.compat.v1.global_variables_initializer())
        session.run(train)
        path = tf.compat.v1.train.Saver().save(session, str(tmp_path / "model"))
        session.run(train)
        expected = session.run(weight)
    weight, optimizer = tf.Variable(0.0), kept.AdamOptimizer(0.1)
    with pytest.raises(ValueError, match="whose w/Adam"):
        kept.Checkpoints(weight, optimizer, kept.AdamOptimizer(), names=["w"]).restore(path)
    kept.Checkpoints(weight, optimizer, kept.StreamingMean(), names=["w"]).restore(path)
    optimizer.apply_gradients([(2 * weight, weight), (None, tf.Variable(0.0))])
    assert float(weight) == pytest.approx(expected)


def test_averages_of_tensors_must_be_built_before_a_restore(tmp_path):
    def model():
        averages = kept.ExponentialMovingAverage(0.5)
        update = kept.step(tf.TensorSpec([]))(lambda x: averages.apply([2 * x]))
        return averages, update, kept.Checkpoints(tf.Variable(0), averages)

    _, update, checkpoints = model()
    update(3)
    path = checkpoints.save(tmp_path / "model")
    averages, update, checkpoints = model()
    with pytest.raises(ValueError, match="not built yet"):
        checkpoints.restore(path)
    kept.build(update)
    checkpoints.restore(path)
    assert list(map(float, kept.weights_of(averages))) == [3]
