import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from compat_callbacks import compare_logs
from compat_callbacks.compare.judging.histograms import compare_histograms
from compat_callbacks.compare.settings import Settings
from compat_callbacks.summaries.decoding import Histogram, histogram_of
from tests.compare.written_logs import (
    by_name,
    curve,
    new_histogram,
    new_images,
    new_scalar,
    old_histogram,
    old_image,
    old_scalar,
    write_log,
)

encodings = st.sampled_from([old_histogram, new_histogram])
tensors = arrays(np.float32, st.integers(1, 200), elements=st.floats(-1e6, 1e6, width=32))


@pytest.fixture
def compare(tmp_path):
    return lambda a, b, **options: compare_logs(
        write_log(tmp_path / "a", a), write_log(tmp_path / "b", b), **options
    )


def histogram(encode, values):
    return histogram_of(encode("w", 0, values).summary.value[0])


@pytest.mark.parametrize(
    ("a", "b", "options", "agrees"),
    [
        (0.3, 0.3 + 2e-7, {}, True),
        (0.0, 3e-8, {}, True),
        (1e4, 1.01e4, {}, False),
        (1e-4, 1.01e-4, {}, False),
        (1.0, 1.01, {"rtol": 0.02}, True),
        (0.0, 0.01, {"atol": 0.02}, True),
        (0.3, 0.3 + 2e-7, {"rtol": 0, "atol": 0}, False),
        (math.nan, math.nan, {}, True),
        (math.inf, math.inf, {}, True),
        (math.nan, 1.0, {"rtol": 10}, False),
        (math.inf, 1.0, {"rtol": 10}, False),
        (math.inf, -math.inf, {}, False),
    ],
)
def test_scalars(compare, a, b, options, agrees):
    assert compare(curve("x", [1, a]), curve("x", [1, b], scalar=new_scalar), **options).ok is agrees


@given(tensors, encodings, encodings, st.integers(1, 4))
def test_the_same_values_agree_in_any_buckets_and_batches(values, encode_a, encode_b, batches):
    pooled = Histogram.pooled([histogram(encode_a, part) for part in np.array_split(values, batches)])
    rounded = np.nextafter(values, np.float32(np.inf))
    assert not compare_histograms(pooled, histogram(encode_b, rounded), Settings()).differs


@given(tensors.filter(lambda values: abs(values).max() > 1e-3), encodings, encodings)
def test_values_scaled_by_one_percent_differ(values, encode_a, encode_b):
    assert compare_histograms(
        histogram(encode_a, values), histogram(encode_b, values * 1.01), Settings()
    ).differs


@pytest.mark.parametrize(
    ("other", "quantity"),
    [
        (np.linspace(-1, 1, 101), "count"),
        (np.linspace(-1, 1, 100) ** 3, "percentile"),
        (np.linspace(-1, 1.1, 100), "maximum"),
    ],
)
def test_what_tells_histograms_apart(compare, other, quantity):
    comparison = compare([old_histogram("w", 0, np.linspace(-1, 1, 100))], [new_histogram("w", 0, other)])
    assert comparison.first_divergence.quantity.startswith(quantity)


def test_a_histogram_of_nan_differs(compare):
    broken = new_histogram("w", 0, [1, 2])
    broken.summary.value[0].tensor.tensor_content = np.tile([np.nan, np.nan, 2 / 30], 30).tobytes()
    assert compare([old_histogram("w", 0, [1, 2])], [broken]).verdict == "differ"


def validation_pass(batches, first_step=0):
    events = []
    for step, batch in enumerate(batches, first_step):
        events += [old_histogram("x_out", step, batch), old_histogram("d/w_0_grad", step, [sum(batch)])]
    return events


@pytest.mark.parametrize(
    ("batches", "outputs", "gradients"),
    [
        ([[1, 2], [3, 4]], "agrees", "agrees"),
        ([[1, 3], [4, 2]], "agrees", "not comparable"),
        ([[1, 2], [3, 5]], "differs", "differs"),
    ],
)
def test_shuffled_validation_batches(compare, batches, outputs, gradients):
    end = old_scalar("epoch_loss", 0, 1)
    found = by_name(compare([*validation_pass([[1, 2], [3, 4]]), end], [*validation_pass(batches), end]))
    assert (found["x_out"].status, found["d/w_grad"].status) == (outputs, gradients)


def test_a_validation_pass_that_was_cut_off_is_left_out(compare):
    first = [*validation_pass([[1], [2]]), old_scalar("epoch_loss", 0, 1)]
    whole = [*first, *validation_pass([[3], [4]], 2), old_scalar("epoch_loss", 1, 1)]
    result = by_name(compare([*first, *validation_pass([[3]], 2)], whole))["x_out"]
    assert (result.status, result.points_compared, result.points_only_in_b) == ("agrees", 1, 1)


@pytest.mark.parametrize(
    ("second", "status"), [([[9, 201]], "agrees"), ([[200, 9]], "differs"), ([[9], [200]], "differs")]
)
def test_images(compare, second, status):
    a = [old_image("digits/image/0", 0, [[0, 0]]), old_image("digits/image/1", 0, [[9, 200]])]
    found = by_name(compare(a, [new_images("digits", 0, [[0, 0]], second)]))
    assert (found["digits/image/0"].status, found["digits/image/1"].status) == ("agrees", status)


@pytest.mark.parametrize(("size", "verdict"), [(1.0, "differ"), (1e-9, "agree")])
def test_images_of_swapped_weights_differ_unless_they_are_noise(compare, size, verdict):
    def weight(pixels):
        return [old_histogram("d/w_0", 0, [-size, size]), old_image("d/w_0_1/image/0", 0, pixels)]

    assert compare(weight([[1, 255]]), weight([[255, 1]])).verdict == verdict


def test_what_cannot_be_decoded_is_not_comparable(compare):
    image, text = old_image("x/image", 0, [[1]]), new_images("notes", 0)
    image.summary.value[0].image.encoded_image_string = b"not a picture"
    text.summary.value[0].metadata.plugin_data.plugin_name = "text"
    comparison = compare([image, text], [image, text])
    assert [result.status for result in comparison.series] == ["not comparable"] * 2
    assert comparison.verdict == "nothing in common"
