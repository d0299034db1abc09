"""`tf.contrib`, `tf.estimator` and whole projects on them give what the real TensorFlow 1.15.5 gave."""

import json
import shutil

import pytest

from tests.legacy.scripts import DATA, output_of, run
from tests.legacy.test_behaviour import CASES, close_to, recorded
from tests.legacy.test_cases import words_and_numbers


def assert_prints_as_recorded(folder, scratch):
    shutil.copytree(folder, scratch, dirs_exist_ok=True)
    words, numbers = words_and_numbers((folder / "expected.txt").read_text())
    found = words_and_numbers(output_of(run("main.py", cwd=scratch)))
    assert found == (words, pytest.approx(numbers, rel=1e-3, abs=1.5e-4))


@pytest.mark.versions
@pytest.mark.parametrize(
    "folder",
    ["cases/beam_search", "cases/saved_graphs", pytest.param("contrib_eager", marks=pytest.mark.slow)],
)
def test_a_small_program(folder, tmp_path):
    assert_prints_as_recorded(DATA / folder, tmp_path)


@pytest.mark.slow
@pytest.mark.versions
@pytest.mark.parametrize("name", ["bert_classifier", "tagger", "translator"])
def test_a_project_trains_saves_reloads_and_predicts(name, tmp_path):
    assert_prints_as_recorded(DATA / "projects" / name, tmp_path)


@pytest.mark.parametrize(
    ("family", "cases"),
    [
        pytest.param(
            "contrib_parts",
            [
                "one_class_by_every_path",
                "saved_graph_with_gather_tree",
                "crossed_columns",
                "image_matching",
                "hparams",
            ],
            marks=pytest.mark.versions,
        ),
        pytest.param("contrib_parts", [], marks=pytest.mark.slow),
        pytest.param("estimators", [], marks=pytest.mark.slow),
    ],
)
def test_a_family(family, cases, tmp_path, subtests):
    output_of(run(CASES / f"{family}.py", "results.json", *cases, cwd=tmp_path))
    found = json.loads((tmp_path / "results.json").read_text())
    for case in cases or recorded(family):
        with subtests.test(case):
            assert "traceback" not in str(found[case]), found[case]["traceback"]
            assert found[case] == close_to(recorded(family)[case])


@pytest.mark.slow
def test_the_docs_count_the_names_that_are_offered(tmp_path):
    found = json.loads(output_of(run(DATA / "legacy_api" / "contrib_names.py", cwd=tmp_path)))
    offered = found["total"] - sum(map(len, found["missing"].values()))
    docs = (DATA.parents[1] / "docs" / "coverage.md").read_text()
    assert f"| {offered} of {found['total']} |" in docs, found
