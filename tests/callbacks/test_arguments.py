"""Bad arguments fail before the first batch, and the profiler is always left as it was found."""

import re

import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning, TensorBoardV2
from tests.models import chain, fit, rows


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("histogram_freq", -1), ("histogram_freq", 0.5), ("embeddings_freq", -2), ("embeddings_freq", "1")],
        *[("update_freq", -8), ("update_freq", "epochs"), ("update_freq", None), ("log_dir", None)],
        *[
            ("profile_batch", -1),
            ("profile_batch", (5, 2)),
            ("profile_batch", "a,b"),
            ("profile_batch", (1, 2, 3)),
        ],
    ],
)
def test_a_bad_value_is_named(board_class, name, value):
    with pytest.raises(ValueError, match=re.escape(f"{name}={value!r}")):
        board_class(**{name: value})


def test_what_only_the_model_can_show_fails_before_the_first_batch(keras, board_class, tmp_path):
    (tmp_path / "three.tsv").write_text("a\nb\nc\n")
    (tmp_path / "latin.tsv").write_bytes("é\né\né\né\n".encode("latin-1"))
    model, data = chain(keras), {"embeddings_data": rows(4)[0], "embeddings_layer_names": ["head"]}
    cases = {
        "embeddings_layer_names has 'hed'": {**data, "embeddings_layer_names": ["hed"]},
        "embeddings_layer_names has 'head', which is not an Embedding": {"embeddings_layer_names": ["head"]},
        "embeddings_metadata has 'hed'": {**data, "embeddings_metadata": {"hed": "three.tsv"}},
        "embeddings_metadata='three.tsv' has 3 label rows, .* 4 points": {
            **data,
            "embeddings_metadata": "three.tsv",
        },
        "embeddings_metadata=.*latin.tsv.* UTF-8": {**data, "embeddings_metadata": "latin.tsv"},
        r"embeddings_data has shapes \[\(4, 7\)\]": {**data, "embeddings_data": rows(4, (7,))[0]},
        "embeddings_data to be arrays of one length": {**data, "embeddings_data": rows(0)[0]},
        "log_dir=.*three.tsv": {"log_dir": tmp_path / "three.tsv" / "logs"},
    }
    never = keras.callbacks.LambdaCallback(on_batch_begin=lambda batch, logs: pytest.fail("a batch ran"))
    for message, options in cases.items():
        with pytest.raises(ValueError, match=message):
            fit(model, [never, board_class(**{"log_dir": tmp_path, "embeddings_freq": 1, **options})])


def test_a_projector_with_nothing_to_show_says_so(keras, board_class, tmp_path):
    with pytest.warns(LoggingWarning, match="no Embedding layer"):
        board_class(tmp_path, write_graph=False, embeddings_freq=1).set_model(chain(keras))


@pytest.mark.parametrize(
    ("profile_batch", "profiled"), [(2, [2]), ((3, 5), [3, 4, 5]), ("7,99", [7, 8]), (0, [])]
)
def test_the_profiler_covers_its_batches_and_stops(keras, board_class, profile_batch, profiled, tmp_path):
    def is_profiling():
        try:
            tf.profiler.experimental.start(str(tmp_path / "probe"))
        except tf.errors.AlreadyExistsError:
            return True
        tf.profiler.experimental.stop(save=False)
        return False

    states = []
    spy = keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: states.append(is_profiling()))
    board = board_class(tmp_path, write_graph=False, profile_batch=profile_batch)
    fit(chain(keras), [spy, board], epochs=2, validation_data=None)
    assert [batch for batch, state in enumerate(states, 1) if state] == profiled
    assert not is_profiling()
    run = "train" if board_class is TensorBoardV2 and hasattr(keras, "ops") else ""
    assert len(list((tmp_path / run).glob("plugins/profile/*/*.xplane.pb"))) == bool(profiled)


def test_someone_elses_profiler_is_left_running(keras, boards, tmp_path):
    tf.profiler.experimental.start(str(tmp_path / "theirs"))
    try:
        with pytest.warns(LoggingWarning, match="Another profiler is running"):
            fit(chain(keras), boards(histogram_freq=0, profile_batch=2))
    finally:
        tf.profiler.experimental.stop()
    assert list((tmp_path / "theirs").rglob("*.xplane.pb"))
