import shutil
import threading
import time

import pytest

from compat_callbacks.originals import cache

NAME = "relic-1.0-0123456789"


def fill(path):
    (path / "deep").mkdir()
    (path / "deep" / "code.py").write_text("answer = 42")


def fail(path):
    raise cache.UnavailableError("it does not work")


def test_an_interrupted_entry_is_made_again_from_nothing(empty_cache):
    def interrupted(path):
        (path / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("thing", "fetching", interrupted)
    assert not cache.has("thing")
    made = cache.entry("thing", "fetching", lambda path: (path / "whole").touch())
    assert made == empty_cache / "thing"
    assert [path.name for path in made.glob("[a-z]*")] == ["whole"]


def test_rivals_fill_an_entry_once_and_say_so_once(empty_cache, capsys):
    fills = []

    def slowly(path):
        fills.append(path)
        time.sleep(0.1)

    rivals = [threading.Thread(target=cache.entry, args=("thing", "fetching", slowly)) for _ in range(3)]
    for rival in rivals:
        rival.start()
    for rival in rivals:
        rival.join()
    assert len(fills) == capsys.readouterr().err.count("fetching") == 1


def test_a_cache_that_cannot_be_written_names_the_way_to_move_it(empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(cache.UnavailableError, match=cache.ENVIRONMENT_VARIABLE):
        cache.entry("thing", "fetching", print)


def test_an_entry_that_fails_its_check_is_not_finished(empty_cache):
    with pytest.raises(cache.UnavailableError, match="does not work"):
        cache.entry(NAME, "fetching", fill, fail)
    assert not (empty_cache / NAME).exists()


DAMAGES = {
    "a deleted file": lambda path: (path / "deep" / "code.py").unlink(),
    "a file cut off": lambda path: (path / "deep" / "code.py").write_text("answer = 4"),
    "a list cut off": lambda path: (path / ".finished").write_text('{"form'),
    "a killed build": lambda path: (path / ".finished").unlink(),
    "a killed build of 0.1.0": lambda path: [(path / name).unlink() for name in (".finished", ".started")],
    "a dangling link": lambda path: (shutil.rmtree(path), path.symlink_to("gone")),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_broken_entry_is_made_again(empty_cache, damage, capsys):
    path = cache.entry(NAME, "fetching", fill)
    DAMAGES[damage](path)
    assert cache.entry(NAME, "fetching", fill) == path
    assert (path / "deep" / "code.py").read_text() == "answer = 42"
    assert capsys.readouterr().err.count("compat-callbacks: fetching") == 2
    assert [found for found in empty_cache.iterdir() if found.is_dir()] == [path]


def test_a_broken_entry_that_cannot_be_made_again_is_neither_used_nor_lost(empty_cache):
    path = cache.entry(NAME, "fetching", fill)
    DAMAGES["a file cut off"](path)
    for _ in range(2):
        with pytest.raises(cache.UnavailableError, match="does not work"):
            cache.entry(NAME, "fetching", fail)
    assert (path / "deep" / "code.py").read_text() == "answer = 4"


@pytest.mark.parametrize("stored", ["", '{"format": 1, "sizes": {"deep/code.py": 11}}'], ids=["0.1.0", "1"])
def test_each_stored_format_serves_offline_and_is_watched_from_then_on(empty_cache, stored):
    (empty_cache / NAME).mkdir(parents=True)
    fill(empty_cache / NAME)
    (empty_cache / NAME / ".finished").write_text(stored)
    DAMAGES["a deleted file"](cache.entry(NAME, "fetching", fail))
    with pytest.raises(cache.UnavailableError):
        cache.entry(NAME, "fetching", fail)


def test_a_folder_that_is_not_ours_is_never_deleted(empty_cache):
    (empty_cache / NAME).mkdir(parents=True)
    (empty_cache / NAME / "thesis.txt").write_text("mine")
    for _ in range(2):
        with pytest.raises(cache.UnavailableError, match="Move it elsewhere"):
            cache.entry(NAME, "fetching", fill)
    assert (empty_cache / NAME / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("theirs", ["notes.txt", "poetry.lock", "conda/bin/conda", "other-1.0-0123456789/a"])
def test_the_folder_is_ours_alone_until_it_holds_anything_else(empty_cache, theirs):
    assert cache.is_ours_alone()
    cache.entry(NAME, "fetching", fill)
    assert cache.is_ours_alone()
    (empty_cache / theirs).parent.mkdir(parents=True, exist_ok=True)
    (empty_cache / theirs).touch()
    assert not cache.is_ours_alone()
