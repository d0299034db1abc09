"""Scripts for the releases before 1.5 print, with no option, what those releases printed."""

import shutil

import pytest

from tests.legacy.scripts import DATA, output_of, run, run_source
from tests.legacy.test_cases import words_and_numbers


@pytest.mark.versions
@pytest.mark.parametrize("release", ["0.12", "1.4"])
def test_a_script_is_dated_and_prints_what_it_printed(release, tmp_path):
    shutil.copy(DATA / "early" / release / "main.py", tmp_path)
    done = run("main.py", cwd=tmp_path)
    words, numbers = words_and_numbers((DATA / "early" / release / "expected.txt").read_text())
    assert words_and_numbers(output_of(done)) == (words, pytest.approx(numbers, abs=1.5e-3))
    assert f"written for: TensorFlow {release}.1" in done.stderr


def test_a_project_that_was_ported_in_part_gets_both_orders(tmp_path):
    source = """
        import tensorflow as tf
        x = tf.ones([2, 4])
        print(tf.concat(1, [x, x]).shape, tf.concat([x, x], 1).shape, tf.split(x, 2, 1)[0].shape)
    """
    assert output_of(run_source(tmp_path, source, "--tensorflow", "0.12")) == "(2, 8) (2, 8) (2, 2)"


@pytest.mark.versions
def test_a_tensor_has_no_length_for_code_that_would_fail_on_it(tmp_path):
    source = """
        import tensorflow as tf
        for output in (tf.ones(2), [1, 2]):
            print(hasattr(output, '__len__') and len(output) > 1, end=" ")
        print(hasattr(tf.ones(2), '__len__'))
    """
    assert output_of(run_source(tmp_path, source)) == "False True True"


@pytest.mark.parametrize(("seed", "is_told"), [(None, True), (3, False)])
def test_the_notice_tells_when_a_seed_gives_other_numbers(seed, is_told, tmp_path):
    source = f"import tensorflow as tf\ntf.set_random_seed(1)\ntf.random_normal([1], seed={seed})"
    done = run_source(tmp_path, source)
    assert output_of(done) == "" and ("not restored: the numbers" in done.stderr) == is_told
