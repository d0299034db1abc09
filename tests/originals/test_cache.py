import subprocess
import threading
import time

import pytest

from compat_callbacks.originals import cache, environment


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

    def fill(path):
        fills.append(path)
        time.sleep(0.1)

    rivals = [threading.Thread(target=cache.entry, args=("thing", "fetching", fill)) for _ in range(3)]
    for rival in rivals:
        rival.start()
    for rival in rivals:
        rival.join()
    assert len(fills) == capsys.readouterr().err.count("fetching") == 1


def test_a_cache_that_cannot_be_written_names_the_way_to_move_it(empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(cache.UnavailableError, match=cache.ENVIRONMENT_VARIABLE):
        cache.entry("thing", "fetching", print)


def test_arm_is_refused_with_a_way_forward(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    with pytest.raises(cache.UnavailableError, match=r"x86-64 only.*--original-python"):
        environment.original_python()


@pytest.mark.slow
def test_the_original_is_the_real_one(original):
    code = "import keras, pandas, sklearn, tensorflow as tf; print(tf.__version__, keras.__version__)"
    shown = subprocess.check_output([original, "-c", code], env=environment.process_environment(), text=True)
    assert shown.split() == ["1.15.5", "2.2.4"]
