import pytest
from hypothesis import given
from hypothesis import strategies as st

from compat_callbacks import compare_logs
from compat_callbacks.compare import BadInputError
from compat_callbacks.compare.reading.meaning import meaning_of
from compat_callbacks.summaries import dialects
from tests.compare.written_logs import curve, new_histogram, new_scalar, old_histogram, with_status, write_log

names = st.sampled_from(["dense", "dense_12", "conv2d_1", "my-layer.x", "out", "grad", "layer_0", "val"])
any_dialect = st.sampled_from([dialects.STANDALONE, dialects.V1, dialects.V2])


@given(any_dialect, st.sampled_from(["loss", "head_1_loss", "auc", "epochs"]), st.booleans())
def test_scalar_tags_round_trip(dialect, metric, validation):
    key = dialects.VALIDATION_PREFIX * validation + metric
    run, tag = dialect.epoch_scalar(key)
    assert meaning_of(tag, "scalar", in_validation_run=run == "validation").label == key
    if dialect.batch_prefix:
        meaning = meaning_of(dialect.batch_tag(metric), "scalar", run_tags=[dialect.epoch_scalar(metric)[1]])
        assert (meaning.role, meaning.path) == ("batch", (metric,))


@given(any_dialect, st.lists(names, min_size=1, max_size=3), st.integers(0, 2), st.sampled_from([None, 0, 1]))
def test_layer_tags_round_trip(dialect, layers, call, output):
    def read(name):
        meaning = meaning_of(dialect.histogram_tag(name), "histogram")
        return meaning.role, meaning.layers

    weight = dialects.clean_tag("/".join([*layers, "kernel:0"]))
    assert read(weight) == ("weight", tuple(layers))
    assert read(dialects.gradient_name(weight)) == ("gradient", tuple(layers))
    assert read(dialects.activation_name("/".join(layers), call, output)) == ("activation", tuple(layers))
    image = meaning_of(
        dialect.image_tag(weight, call), "image", is_tensor=dialect is dialects.V2, image_index=call
    )
    assert image.label == "/".join([*layers, "kernel", "image", str(call)])


@pytest.fixture
def compare(tmp_path):
    """Compares logs given as {name: number}. A name with two parts or more, after any run, is a histogram."""

    def write(root, series):
        for index, (name, number) in enumerate(series.items()):
            run, _, tag = name.rpartition(":")
            if "/" in tag or "_out" in tag:
                events = [(new_histogram if run else old_histogram)(tag, 0, [0, number])]
            else:
                events = curve(tag, [number], scalar=new_scalar) if run else curve(tag, [number])
            write_log(root / run, events, f"events.out.tfevents.{index}.host")
        return root

    return lambda a, b, **options: compare_logs(write(tmp_path / "a", a), write(tmp_path / "b", b), **options)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("val_acc", "epoch_val_acc"),
        ("val_acc", "validation:epoch_accuracy"),
        ("epoch_val_head_mean_absolute_error", "validation:epoch_head_mae"),
        ("lr", "train:epoch_learning_rate"),
        ("loss", "train:loss"),
        ("epoch_auc", "train:epoch_auc_3"),
        ("dense_1/kernel_0", "train:dense/kernel/histogram"),
        ("dense/kernel", "train:dense/kernel_0/histogram"),
        ("lstm_1/recurrent_kernel_0", "train:sequential/lstm/lstm_cell/recurrent_kernel/histogram"),
        (
            "bidirectional_1/forward_gru_1/bias_0",
            "train:bidirectional/forward_gru/gru_cell_1/bias_0/histogram",
        ),
        ("dense/kernel_0_grad", "train:my_net/dense/kernel_grad/histogram"),
        ("time_distributed/kernel_0", "train:time_distributed/dense/kernel/histogram"),
        ("depthwise_conv2d/depthwise_kernel_0", "train:depthwise_conv2d/kernel/histogram"),
        ("input_1_out", "train:input_layer_out/histogram"),
        ("dense_1_call2_out", "train:dense_call2_out/histogram"),
    ],
)
def test_spellings_of_one_thing(compare, a, b):
    assert [result.status for result in compare({a: 1}, {b: 1}).series] == ["agrees"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("loss", "validation:epoch_loss"),
        ("size", "batch_size"),
        ("acc", "top_5_acc"),
        ("epoch_top_3_acc", "epoch_top_5_acc"),
        ("encoder/dense/kernel_0", "decoder/dense/kernel_0"),
        ("dense/kernel_0", "dense/kernel_0_grad"),
    ],
)
def test_different_things_are_not_paired(compare, a, b):
    assert compare({a: 1}, {b: 1}).verdict == "nothing in common"


THEN = {"dense_1/kernel_0": 1, "dense_2/kernel_0": 2, "dense_2_out": 3, "dense_2_loss": 4}
NOW = {"dense/kernel_0": 1, "dense_1/kernel_0": 2, "dense_1_out": 3, "epoch_dense_1_loss": 4}


def test_layers_numbered_from_one(compare):
    comparison = compare(THEN, NOW, strict=True)
    assert comparison.ok
    assert "dense_1 in A is dense in B" in comparison.notes[0]


def test_ignoring_a_layer_does_not_shift_the_others(compare):
    assert with_status(compare(THEN, NOW, ignore=["dense_2*"], strict=True), "agrees") == {"dense_1/kernel"}


def test_layers_that_cannot_be_lined_up_are_ambiguous(compare):
    comparison = compare(THEN, {**NOW, "dense_2/kernel_0": 2})
    assert comparison.verdict == "nothing in common"
    assert {result.status for result in comparison.series} == {"ambiguous"}


def test_a_weight_without_its_layer_is_ambiguous(compare):
    comparison = compare(
        {"a/kernel_0": 1, "b/kernel_0": 2, "loss": 1}, {"train:kernel/histogram": 1, "loss": 1}
    )
    assert comparison.ok
    assert with_status(comparison, "ambiguous") == {"a/kernel", "b/kernel", "kernel"}


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({}, "nothing in common"),
        ({"ignore": ["acc"]}, "differ"),
        ({"mapping": {"acc": "train/epoch_acc"}}, "differ"),
        ({"mapping": {"acc": "train/epoch_acc"}, "partial": True}, "agree"),
    ],
)
def test_two_candidates_are_reported_until_the_user_chooses(compare, options, verdict):
    comparison = compare({"acc": 1, "accuracy": 2}, {"train:epoch_acc": 1}, **options)
    assert comparison.verdict == verdict
    if verdict == "nothing in common":
        assert "acc, accuracy in A could be train/epoch_acc in B" in comparison.series[0].note


def test_the_very_same_name_settles_it(compare):
    assert compare({"loss": 1, "epoch_loss": 2}, {"train:epoch_loss": 2, "train:loss": 1}, strict=True).ok


def test_mapping_series_and_layers(compare):
    a = {"cost": 1, "one/kernel_0": 2, "one_out": 3, "two/kernel_0": 4}
    b = {"epoch_loss": 1, "two/kernel_0": 2, "two_out": 3, "one/kernel_0": 4}
    assert compare(a, b, mapping={"cost": "epoch_loss", "one": "two", "two": "one"}, strict=True).ok


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mapping": {"loss": "typo"}}, "B has no series, layer or run 'typo'"),
        ({"rtol": -1}, "rtol must be"),
        ({"atol": float("nan")}, "atol must be"),
    ],
)
def test_bad_arguments(compare, options, message):
    with pytest.raises(BadInputError, match=message):
        compare({"loss": 1}, {"loss": 1}, **options)
