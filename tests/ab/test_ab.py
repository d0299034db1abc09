import json
import subprocess
import sys

import pytest

from compat_callbacks.cli import main
from compat_callbacks.compare import BadInputError
from compat_callbacks.compare.settings import Settings
from tests.ab import scripts
from tests.compare.ab_support import ab
from tests.compare.written_logs import by_name, with_status


@pytest.fixture
def plain_ab(tmp_path):
    """Runs two (runtime, body) pairs as plain Python."""

    def run(a, b, **options):
        old, new = scripts.write_script(tmp_path, *a, "old"), scripts.write_script(tmp_path, *b, "new")
        return ab(old, new, cwd=tmp_path, plain_old=True, **options)

    return run


@pytest.fixture
def old_script(tmp_path):
    path = tmp_path / "old script.py"
    path.write_text(scripts.OLD)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["eager", "keras3"])
@pytest.mark.parametrize(
    ("body", "points"),
    [
        (scripts.ARRAYS, {"model/batch_loss": 8, "model/val_accuracy": 2}),
        (scripts.SOURCES, {"model/val_loss": 4, "model_2/batch_loss": 9, "model_3/batch_loss": 8}),
        (scripts.LOOP, {"model/batch_loss": 6}),
    ],
    ids=["arrays", "generators and datasets", "train_on_batch"],
)
def test_unseeded_scripts_agree_across_runtimes(plain_ab, runtime, body, points):
    comparison = plain_ab(("graph", body), (runtime, body))
    assert comparison.ok, str(comparison)
    assert {name: by_name(comparison)[name].points_compared for name in points} == points


@pytest.mark.slow
@pytest.mark.parametrize("body", [scripts.SLOW_STEPS, scripts.SEVERAL_READERS], ids=["shuffle", "workers"])
def test_the_threads_that_read_a_sequence_do_not_race(plain_ab, body):
    comparison = plain_ab(("graph", body), ("keras3", body.replace(", workers=4", "")))
    assert comparison.ok, str(comparison)
    assert by_name(comparison)["model/batch_loss"].points_compared == 4


@pytest.mark.versions
def test_a_slightly_changed_small_rate_is_the_cause(plain_ab):
    old, new = (scripts.ARRAYS.replace("0.05", rate) for rate in ("0.001", "0.0011"))
    comparison = plain_ab(("graph", old), ("eager", new))
    assert (comparison.verdict, comparison.cause.kind, comparison.cause.step) == ("differ", "update", 0)
    assert comparison.cause.detail == "it moves 1.1 times as far in B as in A"
    assert by_name(comparison)["model/batch_loss"].status == "agrees"
    assert comparison.seconds_per_step_a > 0 < comparison.seconds_per_step_b


@pytest.mark.slow
def test_rounding_noise_that_adam_magnifies_and_uneven_batches_are_no_difference(plain_ab):
    body = scripts.NORMALIZED + "net.evaluate(x, y, verbose=0)"
    comparison = plain_ab(("graph", body), ("keras3", body.replace("legacy.", "")))
    assert comparison.ok, str(comparison)
    assert {"model/conv2d/kernel/update", "model/val_loss"} <= with_status(comparison, "agrees")
    assert [entry.status for entry in comparison.ledger if "evaluate" in entry.detail] == ["matched"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "allow", "verdict", "words"),
    [
        (("verbose=0", "shuffle=False"), "shuffling", "agree", "apart from shuffling"),
        (("0.05", "0.06"), "optimizer-defaults", "agree", "apart from optimizer-defaults"),
        (("0.05", "0.06"), "batch-norm-averages", "differ", "in updates"),
        (("0.4", "0.2"), "outputs", "nothing in common", "nothing is left to compare"),
    ],
)
def test_allow_accepts_only_what_its_name_explains(plain_ab, edit, allow, verdict, words):
    comparison = plain_ab(("graph", scripts.ARRAYS), ("graph", scripts.ARRAYS.replace(*edit)), allow=[allow])
    assert comparison.verdict == verdict and words in comparison.summary, str(comparison)


@pytest.mark.slow
def test_the_command_proves_run_against_the_original(tmp_path, old_script, original):
    command = [sys.executable, "-m", "compat_callbacks", "ab", old_script.name, "--original", "--json"]
    finished = subprocess.run(
        [*command, "--keep", "kept", "--", "my logs"], cwd=tmp_path, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    result = json.loads(finished.stdout)
    assert result["a"] == "old script.py (TensorFlow 1.15.5, Keras 2.2.4)"
    assert result["b"] == "old script.py (run)"
    statuses = {series["name"]: series["status"] for series in result["series"]}
    assert {statuses[name] for name in ("model/batch_loss", "logs/val_loss", "logs/dense_1/kernel_grad")} == {
        "agrees"
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "old script.py"]
    assert {path.name for path in (tmp_path / "kept" / "B").iterdir()} >= {
        "files",
        "logs",
        "model",
        "output.txt",
    }
    dating, *progress = finished.stderr.splitlines()
    assert dating == "old script.py: written for TensorFlow 1.15.5 with Keras 2.2.4 (the default)."
    assert all(line.startswith(("Running", "Training steps")) for line in progress)


@pytest.mark.slow
def test_one_script_is_compared_with_its_eager_run(tmp_path, old_script):
    comparison = ab(old_script, cwd=tmp_path, args=["logs"])
    assert comparison.ok and comparison.b.endswith("(run --mode eager)"), str(comparison)
    assert "A was `run`" in comparison.summary


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rate", "idiom"), [("1.0", None), ("", "optimizer-defaults")], ids=["spelt out", "default"]
)
def test_an_old_script_against_its_keras3_form(tmp_path, old_script, rate, idiom):
    new = scripts.write_script(tmp_path, "keras3", scripts.NEW.replace("RATE, ", rate and f"{rate}, "))
    comparison = ab(old_script, new, cwd=tmp_path, args=["logs"])
    assert (comparison.ok, comparison.cause and comparison.cause.idiom) == (not idiom, idiom), str(comparison)
    assert "model/dense_1/kernel/update" in with_status(comparison, "differs" if idiom else "agrees")
    assert by_name(comparison)["logs/dense_2/kernel"].points_compared == 2
    assert not list(tmp_path.rglob("*tfevents*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "batches", "epochs"), [({"epochs": 2, "steps": 100}, 8, 2), ({"steps": 3}, 3, 1)]
)
def test_a_long_fit_is_cut(plain_ab, limits, batches, epochs):
    body = scripts.ARRAYS.replace("epochs=2", "epochs=10**6")
    comparison = plain_ab(("graph", body), ("eager", body), **limits)
    assert comparison.ok and comparison.overlap == f"the first {batches} batches", str(comparison)
    assert by_name(comparison)["model/val_loss"].points_compared == epochs


@pytest.mark.slow
def test_a_limit_does_not_hide_another_number_of_epochs(plain_ab):
    comparison = plain_ab(("graph", scripts.ARRAYS), ("graph", scripts.ARRAYS.replace("=2,", "=3,")), steps=2)
    assert comparison.cause.detail == "without the limit, it would be 2 in A and 3 in B"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "detail"),
    [
        (("epoch, rate: rate / 2 if epoch == 9 else rate", "epoch: 0.01 if epoch < 9 else 0.005"), None),
        (("== 9", "== 10"), "the rate of epoch 9 would be 0.005 in A and 0.01 in B"),
        (("patience=4", "patience=5"), "its `patience` is 4 in A and 5 in B"),
        (("[stop, ", "["), "only A has one"),
    ],
)
def test_a_limit_does_not_hide_what_callbacks_would_do(plain_ab, edit, detail):
    body = scripts.TINY + scripts.CALLBACKS
    comparison = plain_ab(("graph", body), ("graph", body.replace(*edit)), epochs=2)
    assert (comparison.ok, comparison.cause and comparison.cause.detail) == (not detail, detail)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("updates", "build", "verdict", "words"),
    [
        ("norm.updates", "", "agree", "4 weights"),
        ("norm.updates", "norm.build(x.shape)\n", "agree", "4 weights"),
        ("[]", "", "differ", "in B, and not at all in A"),
        ("norm.updates, average", "", "nothing in common", "--allow lone-averages"),
    ],
)
def test_the_moving_averages_of_a_session_against_a_tape(plain_ab, updates, build, verdict, words):
    average = "average = tf.train.ExponentialMovingAverage(0.9).apply([norm.gamma])\n"
    old = scripts.NORMALIZING_SESSION.replace("norm.updates", updates).replace("with ", average + "with ")
    comparison = plain_ab(
        ("graph", old), ("keras3", scripts.NORMALIZING_TAPE.replace("for ", build + "for "))
    )
    assert comparison.verdict == verdict and words in str(comparison), str(comparison)


def test_an_endless_loop_is_cut(plain_ab):
    body = scripts.TINY + "while True:\n    net.train_on_batch(x, x)\n"
    comparison = plain_ab(("graph", body), ("graph", body), steps=4)
    assert comparison.ok and by_name(comparison)["model/batch_loss"].points_compared == 4


@pytest.mark.slow
def test_the_terms_of_a_sum_may_change_places(plain_ab):
    comparison = plain_ab(
        ("graph", scripts.BRANCHES), ("graph", scripts.BRANCHES.replace("[left, right]", "[right, left]"))
    )
    assert comparison.ok, str(comparison)


def test_a_side_that_crashes_shows_its_own_error(plain_ab):
    with pytest.raises(
        BadInputError, match=r"(?s)^B, .*new\.py.*line \d+.*net\.fit\(x, x\[:1\]\).*Error"
    ) as caught:
        plain_ab(("graph", scripts.TINY), ("graph", scripts.TINY + "net.fit(x, x[:1])\n"))
    assert "recording" not in str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loop", "fit", "verdict"),
    [
        ("np.random.permutation", "", "agree"),
        ("np.random.RandomState(epoch).permutation", "", "agree"),
        ("np.random.default_rng().permutation", "", "agree"),
        ("np.arange", "shuffle=False, ", "agree"),
        ("np.arange", "", "differ"),
        ("np.random.permutation", "shuffle=False, ", "differ"),
    ],
)
def test_a_session_loop_against_its_port_to_fit(plain_ab, loop, fit, verdict):
    old = scripts.SESSION.replace("np.random.permutation", loop)
    comparison = plain_ab(
        ("graph", old), ("keras3", scripts.FIT_OF_SESSION.replace("verbose", fit + "verbose"))
    )
    assert comparison.verdict == verdict, str(comparison)


@pytest.mark.slow
def test_a_gradient_tape_loop_with_its_own_logs(plain_ab, tmp_path):
    comparison = plain_ab(("eager", scripts.TAPE), ("keras3", scripts.TAPE))
    assert comparison.ok, str(comparison)
    assert [by_name(comparison)[name].points_compared for name in ("logs/loss", "model/batch_loss")] == [3, 3]
    assert not (tmp_path / "own").exists()


@pytest.mark.slow
def test_a_side_that_stops_logging_agrees_only_in_part(plain_ab):
    once = scripts.TAPE.replace("tf.summary.scalar(", "step or tf.summary.scalar(")
    sides = ("eager", scripts.TAPE), ("eager", once)
    assert "logs/loss: B lacks 2 points" in str(plain_ab(*sides).cause)
    assert plain_ab(*sides, settings=Settings(partial=True)).ok


@pytest.mark.slow
@pytest.mark.parametrize(("edit", "kind"), [(("", ""), None), (("0, 0.1)", "0, 0.2)"), "batch")])
def test_a_traced_gan_step_with_an_augmenting_dataset(plain_ab, edit, kind):
    comparison = plain_ab(("eager", scripts.GAN), ("keras3", scripts.GAN.replace(*edit)))
    assert (comparison.ok, comparison.cause and comparison.cause.kind) == (not kind, kind), str(comparison)


@pytest.mark.slow
def test_weights_may_be_loaded_after_a_call_that_builds_them(plain_ab):
    rest = "net.set_weights([np.eye(2) / 2, np.ones(2)])\nnet.train_on_batch(x, x)\n"
    comparison = plain_ab(("graph", scripts.TINY + rest), ("keras3", scripts.TINY + "net(x)\n" + rest))
    assert comparison.ok, str(comparison)


@pytest.mark.slow
def test_kept_flows_are_proved_against_fit_generator(tmp_path):
    (tmp_path / "old.py").write_text(f"import keras, numpy as np\nL = keras.layers\n{scripts.FLOWS}")
    body = scripts.FLOWS.replace("fit_generator(train,", "fit(kept.endless(train),")
    body = body.replace("=held_out,", "=kept.in_turns(held_out, 2),")
    new = scripts.write_script(tmp_path, "keras3", f"from compat_callbacks import kept\n{body}")
    comparison = ab("old.py", new, cwd=tmp_path)
    assert comparison.ok and by_name(comparison)["model/val_loss"].points_compared == 4, str(comparison)


_ONE_STEP = scripts.TINY + "net.train_on_batch(x, x)\n"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("", "neither side takes a training step"),
        (_ONE_STEP.replace("(x, x)", "(x, x * np.nan)"), "NaN"),
        (
            _ONE_STEP + "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])",
            "starts another Python",
        ),
    ],
    ids=["nothing trained", "NaN", "child process"],
)
def test_what_cannot_be_seen_or_compared_never_agrees(plain_ab, body, reason):
    comparison = plain_ab(("graph", body), ("graph", body))
    assert comparison.verdict == "nothing in common" and reason in comparison.summary, str(comparison)


@pytest.mark.slow
def test_a_notebook_against_a_replaced_script(tmp_path):
    script = scripts.write_script(tmp_path, "graph", _ONE_STEP)
    source = script.read_text()
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": "%matplotlib inline\n" + source}
    (tmp_path / "study.ipynb").write_text(json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}))
    replaced = {script: source.replace("0.01", "0.02").encode()}
    comparison = ab("study.ipynb", script.name, cwd=tmp_path, plain_old=True, replaced=replaced)
    assert comparison.cause.detail == "it moves 2 times as far in B as in A"
    assert script.read_text() == source and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py: no such script"),
        ([__file__, "--plain-old"], "--plain-old needs a second script"),
        ([__file__, "--keep", __file__], "--keep needs a new or empty folder"),
        ([__file__, __file__, "--plain-old", "--original"], "--plain-old and --original both say"),
        ([__file__, "--original-python", "no such Python"], "--original-python needs a Python program"),
        ([__file__, "--allow", "shufling"], "--allow takes an idiom or one of"),
        ([__file__, "--rtol", "-1"], "rtol must be"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message, capsys):
    assert main(["ab", *arguments]) == 2
    assert capsys.readouterr().err.startswith(f"compat-callbacks ab: error: {message}")


@pytest.mark.slow
def test_a_fit_that_ab_cannot_hook_gives_no_proof_and_names_the_versions(plain_ab):
    unhooked = "import inspect\nkeras.Model.fit = inspect.unwrap(keras.Model.fit)\n" + scripts.ARRAYS
    comparison = plain_ab(("keras3", scripts.ARRAYS), ("keras3", unhooked))
    assert comparison.verdict == "nothing in common"
    assert "cannot watch B" in comparison.summary and "tensorflow 2." in comparison.summary
