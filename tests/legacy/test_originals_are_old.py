"""The originals in the cache get the old behaviour, but are not the user's code. Libraries get neither."""

import os

from tests.legacy.scripts import output_of, run_fresh, write

MODULE = """
import collections, numpy as np, yaml
from compat_callbacks.internals.frames import users_line

def look():
    try:
        loaded = yaml.load("1")
    except TypeError:
        loaded = None
    return hasattr(np, "Inf"), hasattr(collections, "Iterable"), loaded, users_line()[-11:]
"""


def test_originals_are_old_and_libraries_are_not(tmp_path):
    write(tmp_path / "entry" / "fetched.py", MODULE)
    write(tmp_path / "entry" / ".finished", "")
    write(tmp_path / "site-packages" / "installed.py", MODULE)
    source = """import sys; sys.path += ["entry", "site-packages"]; import fetched, installed
print(*fetched.look()); print(*installed.look()[1:])"""
    environment = {**os.environ, "COMPAT_CALLBACKS_CACHE": str(tmp_path)}
    done = run_fresh(write(tmp_path / "script.py", source), cwd=tmp_path, env=environment)
    assert output_of(done).splitlines() == ["True True 1 script.py:2", "False None script.py:2"]
    assert "restored" not in done.stderr
