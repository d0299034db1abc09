"""What `--prove` compares, and what it lets `--write` change."""

import functools
import os
from pathlib import Path

import pytest

from compat_callbacks.ab import experiment
from tests.compare.ab_support import fork
from tests.migrate.projects import DRAFT, TRAIN, commit, edit, git, listed, migrate, read, tree, undo, write
from tests.migrate.support import rewrite

MODEL = """\
import keras
from sizes import RATE

def build():
    model = keras.Sequential([keras.layers.Dense(1, input_shape=(2,))])
    model.compile(keras.optimizers.SGD(lr=RATE), 'mse')
    return model
"""
MAIN = """\
import numpy as np
from model import build

build().fit(np.ones((4, 2)), np.ones((4, 1)), batch_size=2, nb_epoch=1, verbose=0)
"""
PROJECT = {"main.py": MAIN, "model.py": MODEL, "sizes.py": "RATE = 0.1\n"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in ("run_briefly", "compared_and_run"):
        monkeypatch.setattr(experiment, name, functools.partial(getattr(experiment, name), start=fork))


@pytest.fixture
def prove(capsys):
    def run(script, *flags, step="keras3"):
        capsys.readouterr()
        code = migrate(step, ".", "--prove", script, "--steps", "4", *flags)
        errors = capsys.readouterr().err
        print(errors)
        return code, errors.splitlines()[-1]

    return run


@pytest.fixture
def planned(monkeypatch):
    """The experiment that a proof would run."""

    class Planned(BaseException):
        pass

    def stop(experiment, settings):
        raise Planned(experiment)

    def run(script, *flags):
        with pytest.raises(Planned) as stopped:
            migrate("keras3", ".", "--prove", script, *flags)
        found = stopped.value.args[0]
        return found, {os.path.relpath(path): text for path, text in found.old_replaced.items()}

    monkeypatch.setattr(experiment, "compared_and_run", stop)
    return run


@pytest.mark.slow
def test_a_difference_writes_nothing(prove):
    write({"train.py": TRAIN})
    before = tree()
    code, last = prove("train.py", "--write")
    assert (code, last[:50]) == (1, "Unproved: old and new DIFFER. No file was changed.")
    assert tree() == before


@pytest.mark.slow
def test_a_draft_is_proved_with_its_hand_edits_against_the_oldest_text(prove, capsys):
    write({"train.py": TRAIN})
    migrate("compat", ".", *DRAFT)
    migrate("keras3", ".", *DRAFT)
    assert prove("train.py") == (1, "Unproved: old and new DIFFER.")
    assert listed(capsys, ".")[:2] == (1, ["train.py"])
    edit("train.py", "options.optimizer,", "keras.optimizers.Adadelta(1.0),")
    assert prove("train.py")[0] == 0
    assert listed(capsys, ".") == (0, [], [])
    code, last = prove("train.py", "--write")
    assert (code, last[:18]) == (2, "Nothing was proved")


@pytest.mark.slow
@pytest.mark.parametrize("is_draft", [False, True])
def test_a_finding_that_the_run_may_have_missed_outlives_the_proof(is_draft, prove, capsys):
    write(
        {
            "train.py": TRAIN
            + "if options.optimizer == 'other':\n    model.compile(options.optimizer, 'mse')\n"
        }
    )
    if is_draft:
        migrate("keras3", ".", *DRAFT)
    code, last = prove("train.py --optimizer sgd", "--write")
    assert (code, last[:6]) == (1, "Proved")
    code, unproved, findings = listed(capsys, ".")
    assert (code, unproved, findings[-1][0]) == (1, [], "optimizer-defaults")
    if is_draft:
        assert prove("train.py --optimizer sgd", "--allow", "optimizer-defaults")[0] == 0
        assert listed(capsys, ".") == (0, [], [])


@pytest.mark.slow
def test_only_the_files_that_ran_are_written_and_the_others_keep_their_old_side(prove):
    files = {
        **PROJECT,
        "main.py": MAIN.replace("from model import build", "build = __import__('mod' + 'el').build")
        + "if False:\n    import second\n",
        "second.py": MAIN,
    }
    write(files)
    code, last = prove("main.py", "--write")
    assert code == 1
    assert last.endswith("Not run by it, so unproved and not written: second.py.")
    assert [name for name, text in read(files).items() if text != files[name]] == ["main.py", "model.py"]
    code, last = prove("second.py", "--write")
    assert (code, last) == (0, "Proved: old and new AGREE in this run, against the text that `migrate` kept.")
    assert undo(".") == undo(".") == 0
    assert tree() == {name: text.encode() for name, text in files.items()}


@pytest.mark.slow
def test_a_file_that_changes_during_the_proof_is_not_proved(prove, monkeypatch, capsys):
    write(PROJECT)
    migrate("keras3", ".", *DRAFT)
    run = experiment.compared_and_run

    def run_and_edit(*arguments, **options):
        comparison = run(*arguments, **options)
        edit("sizes.py", "0.1", "0.2")
        return comparison

    monkeypatch.setattr(experiment, "compared_and_run", run_and_edit)
    assert prove("main.py") == (2, "Unproved: sizes.py changed during the proof. Run it again.")
    assert listed(capsys, ".")[1] == ["main.py", "model.py"]


@pytest.mark.slow
def test_a_module_that_both_sides_take_from_the_disk_is_not_proved_by_itself(prove, capsys):
    path = f"import sys\nsys.path.insert(0, {os.path.abspath('lib')!r})\n"
    model = MODEL.replace("import keras", "import tf_keras as keras").replace("lr=", "learning_rate=")
    write({"main.py": path + MAIN.replace("nb_epoch", "epochs") + "import tf_keras\n"})
    write({"lib/model.py": model, "lib/sizes.py": "RATE = 0.1\n"})
    commit()
    edit("lib/sizes.py", "0.1", "0.2")
    code, last = prove("main.py", "--against", "HEAD", step="eager")
    assert code and last.startswith("Unproved"), last


@pytest.mark.slow
def test_a_revision_that_holds_the_draft_does_not_prove_it(prove, capsys):
    write(PROJECT)
    commit()
    migrate("keras3", ".", *DRAFT)
    commit()
    edit("main.py", "import numpy", "# A comment\nimport numpy")
    assert prove("main.py", "--against", "HEAD")[0] == 1
    assert listed(capsys, ".")[1] == ["main.py", "model.py"]
    assert prove("main.py", "--against", "HEAD~")[0] == 0
    assert listed(capsys, ".") == (0, [], [])


def test_with_nothing_older_nothing_is_proved(prove):
    write({"train.py": "import keras  # Keras 3\n"})
    code, last = prove("train.py", "--write")
    assert (code, "there is no older text" in last) == (2, True)
    commit()
    assert prove("train.py", "--against", "HEAD")[0] == 2


@pytest.mark.parametrize(("revision", "message"), [("HEAD", "git checkout"), ("nowhere", "git knows")])
def test_a_revision_that_is_not_there_is_refused(revision, message, capsys):
    write(PROJECT)
    if revision != "HEAD":
        commit()
    assert migrate("keras3", ".", "--prove", "main.py", "--against", revision) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("source", ["kept", "clone", "revision"])
def test_the_old_side_has_every_file_as_it_was(source, planned, monkeypatch):
    # Only the pin shows that this script is old.
    main = "import keras, sizes\nkeras.optimizers.Adadelta(learning_rate=sizes.RATE), keras.layers.LSTM(1)\n"
    old = {
        "main.py": main,
        "sizes.py": "RATE = 0.1\n",
        "configs/a.yaml": "a: 1\n",
        "requirements.txt": "tensorflow==1.15\n",
    }
    write(old)
    commit()
    migrate("keras3", "main.py", *DRAFT)
    if source == "clone":
        commit()
        git("clone", ".", "../clone")
        monkeypatch.chdir("../clone")
    write({"sizes.py": "from new import RATE\n", "new.py": "RATE = 1\n", "configs/a.yaml": "a: 2\n"})
    write({"requirements.txt": "tensorflow==2.20\n"})
    found, texts = planned("main.py", *["--against", "HEAD"] * (source == "revision"))
    assert texts == {**{name: text.encode() for name, text in old.items()}, "new.py": None}
    assert not found.plain_old


@pytest.mark.parametrize("main", [MAIN, "import model\n"], ids=["rewritten", "unchanged"])
def test_a_draft_of_a_settled_step_is_compared_with_that_step_as_plain_python(main, planned):
    write({**PROJECT, "main.py": main})
    rewrite("eager", ".")
    eager = Path("model.py").read_bytes()
    migrate("keras3", ".", *DRAFT)
    found, texts = planned("main.py")
    assert (found.plain_old, texts["model.py"]) == (True, eager)


def test_a_renamed_script_does_not_stand_in_for_its_old_text(capsys):
    write(PROJECT)
    migrate("keras3", ".", *DRAFT)
    os.rename("main.py", "start.py")
    assert migrate("keras3", ".", "--prove", "start.py") == 2
    assert "under the name that it had" in capsys.readouterr().err


def test_the_original_is_chosen_by_the_old_pins(planned):
    write({**PROJECT, "requirements.txt": "keras==2.3.1\ntensorflow==1.15\n"})
    migrate("keras3", ".", *DRAFT)
    write({"requirements.txt": "keras>=3\n"})
    found = planned("main.py", "--original-with", "pytz", "--include", "addon")[0]
    assert (found.release.keras, found.original_with, found.include) == ("2.3.1", ["pytz"], ["addon"])


def test_a_draft_remembers_the_release_that_it_was_told(planned):
    write(PROJECT)
    migrate("keras3", ".", "--keras", "2.1.2", *DRAFT)
    assert planned("main.py")[0].release.keras == "2.1.2"
