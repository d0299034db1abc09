"""Summaries that the user's own code makes, and what an integer `update_freq` writes."""

import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning, TensorBoardV2
from tests.logs import Logged
from tests.models import chain, compiled, fit, rows, talkative

EAGER = pytest.mark.parametrize("runtime", ["eager", "keras3"])
EVERY_OTHER = [2, 4, 6, 8, 10]


def ten_steps(model, callbacks, **options):
    x, y = rows(40)
    return fit(model, callbacks, x=x, y=y, **{"validation_data": None, **options})


def steps_by_name(log, run=""):
    tags = [tag for tag in log.series if "talk" in tag and tag.startswith(run)]
    return {tag.rpartition("/")[2]: log.steps(tag) for tag in tags}


def subclassed(keras):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.talk, self.head = talkative(keras), keras.layers.Dense(1)

        def call(self, x):
            return self.head(self.talk(x))

    return Net()


def sequential(keras):
    return keras.Sequential([keras.Input((3,)), talkative(keras), keras.layers.Dense(1)])


@EAGER
@pytest.mark.parametrize(
    ("build", "options"),
    [
        (sequential, {}),
        (subclassed, {}),
        (sequential, {"steps_per_execution": 4}),
        (sequential, {"run_eagerly": True}),
    ],
)
def test_in_layer_summaries_follow_update_freq(keras, boards, build, options):
    both = boards(histogram_freq=0, v1={"update_freq": 8}, v2={"update_freq": 2})
    ten_steps(compiled(keras, build(keras), **options), both)
    for log in both.logged():
        assert steps_by_name(log) == dict.fromkeys(["talk_mean", "talk_values", "talk_picture"], EVERY_OTHER)
        (means,) = [log.values(tag) for tag in log.series if tag.endswith("talk_mean")]
        assert means == pytest.approx(rows(40)[0].reshape(10, -1).mean(axis=1)[1::2], abs=1e-6)


@EAGER
def test_in_layer_summaries_on_a_traced_model_and_on_later_fits(keras, tmp_path):
    model = compiled(keras, sequential(keras))
    ten_steps(model, [], validation_data=rows(16))
    for name in ("first", "second"):
        ten_steps(model, [TensorBoardV2(tmp_path / name, update_freq=2)], validation_data=rows(16))
    ten_steps(model, [])
    for name in ("first", "second"):
        log = Logged(tmp_path / name)
        assert steps_by_name(log, "train")["talk_mean"] == EVERY_OTHER
        assert steps_by_name(log, "validation")["talk_mean"] == [2, 4]


@EAGER
def test_xla_cannot_run_summaries_but_still_trains(keras, tmp_path):
    class Quiet(keras.layers.Layer):
        def call(self, x):
            tf.summary.scalar("talk_mean", tf.reduce_mean(x))
            return x

    with pytest.warns(LoggingWarning, match="XLA"):
        ten_steps(chain(keras, Quiet(), jit_compile=True), [TensorBoardV2(tmp_path, update_freq=2)])
    assert Logged(tmp_path).steps("train/batch_loss") == EVERY_OTHER


@pytest.mark.parametrize("runtime", ["graph"])
def test_graph_mode_summary_ops_follow_update_freq(keras, tmp_path):
    model = chain(keras)
    tf.compat.v1.summary.scalar("talk_mean", tf.reduce_mean(model.input))
    ten_steps(model, [TensorBoardV2(tmp_path, update_freq=2)])
    assert steps_by_name(Logged(tmp_path)) == {"talk_mean": EVERY_OTHER}
    assert not model.train_function.fetches


def test_an_integer_update_freq_drops_nothing_else(keras, boards):
    both = boards(
        write_graph=True, v1={"update_freq": 32}, v2={"update_freq": 8, "write_steps_per_second": True}
    )
    history = ten_steps(chain(keras), both, epochs=3, validation_data=rows(4)).history
    v1, v2 = both.logged()
    assert (v1.steps("batch_loss"), v2.steps("train/batch_loss")) == ([7, 15, 23], [8, 16, 24])
    assert min(v2.values("train/batch_steps_per_second") + v2.values("train/epoch_steps_per_second")) > 0
    for log in (v1, v2):
        assert log.epoch_losses == pytest.approx(history["loss"])
        assert [step for step, _ in log.weights["head/bias"]] == [0, 1, 2]
        assert len(log.graphs) == 1


def test_v2_batch_loss_is_the_running_mean_of_v1s(keras, boards):
    both = boards(histogram_freq=0, update_freq="batch")
    fit(chain(keras), both)
    v1, v2 = both.logged()
    own = v1.values("batch_loss")
    assert v2.values("train/batch_loss") == pytest.approx([sum(own[:n]) / n for n in (1, 2, 3, 4)])


@EAGER
def test_another_writer_is_not_affected(keras, boards, tmp_path):
    def log_epoch(epoch, logs):
        tf.summary.scalar("mine", epoch, step=epoch)

    with tf.summary.create_file_writer(str(tmp_path / "mine")).as_default():
        mine = keras.callbacks.LambdaCallback(on_epoch_end=log_epoch)
        fit(chain(keras), [*boards(update_freq=8), mine], epochs=3)
    assert Logged(tmp_path / "mine").series == {"mine": [(0, 0), (1, 1), (2, 2)]}


@pytest.mark.parametrize("runtime", ["graph", "eager"])
def test_tf_keras_logs_the_rate_of_a_schedule(keras, tmp_path):
    model = chain(keras, rate=keras.optimizers.schedules.ExponentialDecay(0.1, 4, 0.5))
    fit(model, [TensorBoardV2(tmp_path)], epochs=2)
    assert Logged(tmp_path).values("train/epoch_learning_rate") == pytest.approx([0.05, 0.025])
