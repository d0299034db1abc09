import json
import subprocess
import sys

import pytest

from compat_callbacks.cli import main
from compat_callbacks.compare import BadInputError
from tests.compare import ab_scripts as scripts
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


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
@pytest.mark.parametrize(
    ("body", "points", "pinned"),
    [
        (scripts.ARRAYS, {"model/batch_loss": 8, "model/val_accuracy": 2}, "GaussianNoise layers"),
        (
            scripts.SOURCES,
            {"model/val_loss": 4, "model_2/batch_loss": 9, "model_3/batch_loss": 8},
            "generators",
        ),
        (scripts.LOOP, {"model/batch_loss": 6, "model/simple_rnn/distance_moved": 6}, "draws inside layers"),
    ],
    ids=["arrays", "generators and datasets", "train_on_batch"],
)
def test_unseeded_scripts_agree_across_runtimes(plain_ab, runtime, body, points, pinned):
    comparison = plain_ab(("graph", body), (runtime, body))
    assert comparison.ok, str(comparison)
    assert {name: by_name(comparison)[name].points_compared for name in points} == points
    assert pinned in comparison.notes[0]


def test_a_slightly_changed_small_rate_is_caught(plain_ab):
    old, new = (scripts.ARRAYS.replace("0.05", rate) for rate in ("0.001", "0.0011"))
    comparison = plain_ab(("graph", old), ("graph", new))
    assert comparison.verdict == "differ"
    assert comparison.first_divergence.relative_difference == pytest.approx(0.09, abs=0.01)
    assert comparison.first_layer in ("dense", "dense_1")


def test_changes_that_the_pins_hide_are_pointed_out(plain_ab):
    new = scripts.ARRAYS.replace("0.4", "0.2").replace('"tanh"', '"tanh", bias_initializer="ones"')
    comparison = plain_ab(("graph", scripts.ARRAYS), ("graph", new.replace("verbose=0", "shuffle=False")))
    assert comparison.ok
    assert comparison.notes[2:] == (
        "Look at the dropout and noise rates, which are 0.4, 0.3 in A and 0.2, 0.3 in B.",
        "Look at the arguments that switch shuffling off, which are none in A and shuffle=False in B.",
        "Look at the initializers of dense: B's own first weights were of another size.",
    )


def test_rounding_noise_that_adam_magnifies_is_no_difference(plain_ab):
    comparison = plain_ab(("graph", scripts.NORMALIZED), ("eager", scripts.NORMALIZED))
    assert comparison.ok, str(comparison)
    assert {"model/conv2d/distance_moved", "model/val_dense_1_loss"} <= with_status(comparison, "agrees")


def test_the_command_compares_graph_and_eager_mode(tmp_path, old_script):
    command = [sys.executable, "-m", "compat_callbacks", "ab", old_script.name, "--json", "--keep", "kept"]
    finished = subprocess.run([*command, "--", "my logs"], cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    result = json.loads(finished.stdout)
    assert result["b"] == "old script.py (run --mode eager)"
    statuses = {series["name"]: series["status"] for series in result["series"]}
    assert {statuses[name] for name in ("model/batch_loss", "logs/val_loss", "logs/dense_1/kernel_grad")} == {
        "agrees"
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "old script.py"]


@pytest.mark.parametrize(
    ("rate", "verdict"), [("1.0", "agree"), ("", "differ")], ids=["spelt out", "default"]
)
def test_an_old_script_against_its_keras3_form(tmp_path, old_script, rate, verdict):
    new = scripts.write_script(tmp_path, "keras3", scripts.NEW.replace("RATE, ", rate and f"{rate}, "))
    comparison = ab(old_script, new, cwd=tmp_path, args=["logs"])
    assert comparison.verdict == verdict, str(comparison)
    moved = with_status(comparison, "agrees" if verdict == "agree" else "differs")
    assert {"model/dense_1/distance_moved", "logs/val_loss", "logs/dense_2/kernel"} <= moved
    assert not list(tmp_path.rglob("*tfevents*"))


@pytest.mark.parametrize(
    ("limits", "batches", "epochs"),
    [({"epochs": 2, "steps": 100}, 8, 2), ({"steps": 3}, 3, 1)],
)
def test_a_long_fit_is_cut(plain_ab, limits, batches, epochs):
    body = scripts.ARRAYS.replace("epochs=2", "epochs=10**6")
    found = by_name(plain_ab(("graph", body), ("eager", body), **limits))
    assert {result.status for result in found.values()} == {"agrees"}
    assert (found["model/batch_loss"].points_compared, found["model/val_loss"].points_compared) == (
        batches,
        epochs,
    )


def test_an_endless_loop_is_cut(plain_ab):
    body = scripts.TINY + "while True:\n    net.train_on_batch(x, x)\n"
    comparison = plain_ab(("graph", body), ("graph", body), steps=4)
    assert by_name(comparison)["model/batch_loss"].points_compared == 4
    assert "the script was ended there" in comparison.notes[-1]


def test_models_of_different_shapes_are_reported_by_layer(plain_ab):
    wider = scripts.ARRAYS.replace('L.Dense(8, "tanh")', 'L.Dense(8, "tanh"), L.Dense(8, name="added")')
    comparison = plain_ab(("graph", scripts.ARRAYS), ("graph", wider))
    assert (comparison.verdict, comparison.summary) == ("differ", "the models differ in shape.")
    (layer,) = comparison.series
    assert layer.note == "no such layer in A, added has weights of shape (8, 8) and (8,) in B"


def test_a_side_that_crashes_shows_its_own_error(plain_ab):
    with pytest.raises(
        BadInputError, match=r"(?s)^B, .*new\.py.*line \d+.*net\.fit\(x, x\[:1\]\).*Error"
    ) as caught:
        plain_ab(("graph", scripts.TINY), ("graph", scripts.TINY + "net.fit(x, x[:1])\n"))
    assert "compare/ab" not in str(caught.value)


def test_a_session_script_is_compared_by_its_own_logs(plain_ab):
    comparison = plain_ab(("graph", scripts.SESSION), ("graph", scripts.SESSION))
    assert with_status(comparison, "agrees") == {"logs/draw"}
    assert "No Keras model was trained" in comparison.notes[2]


def test_a_gradient_tape_loop_is_compared_by_its_own_logs(plain_ab, tmp_path):
    comparison = plain_ab(("eager", scripts.TAPE), ("keras3", scripts.TAPE))
    assert (comparison.verdict, by_name(comparison)["logs/loss"].points_compared) == ("agree", 3)
    assert not (tmp_path / "own").exists()


def test_scripts_that_train_nothing(plain_ab):
    with pytest.raises(BadInputError, match=r"old\.py .* logged nothing"):
        plain_ab(("graph", ""), ("graph", ""))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py: no such script"),
        ([__file__, "--plain-old"], "--plain-old needs a second script"),
        ([__file__, "--keep", __file__], "--keep needs a new or empty folder"),
        ([__file__, "--rtol", "-1"], "rtol must be"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message, capsys):
    assert main(["ab", *arguments]) == 2
    assert capsys.readouterr().err.startswith(f"compat-callbacks ab: error: {message}")
