"""One seeded run with no part of `ab`. Its arguments are those of `main`."""

import collections
import datetime
import gc
import itertools
import linecache
import os
import pickle
import resource
import runpy
import sys
import time
import traceback
import types
import zlib
from pathlib import Path

import keras
from tensorflow.python.framework import random_seed

from . import contents

_CPU_SECONDS = 20  # for a mutant that never ends
# Each one's start and tick. They differ in every field of a date.
_CLOCKS = [(1.5e9, 0.37), (1.7e9, 61.3)]


def set_clock(script, start, tick):
    """The script's own clock, so that two runs with different ones show which values are times."""
    readings = itertools.count(start, tick)

    def for_script(real, made_up):
        return lambda *args: (made_up if sys._getframe(1).f_code.co_filename == script else real)(*args)

    class Datetime(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return cls.fromtimestamp(next(readings), tz)

    for name in ("time", "perf_counter", "monotonic", "process_time"):
        setattr(time, name, for_script(getattr(time, name), readings.__next__))
    ctime, strftime = time.ctime, time.strftime
    time.ctime = for_script(ctime, lambda *_: ctime(next(readings)))
    time.strftime = for_script(strftime, lambda form, *_: strftime(form, time.gmtime(next(readings))))
    datetime.datetime = Datetime


def seed_by_line(script, chance):
    """A seed then depends on the text of the line that asks for it, and not on the lines that ran before."""
    asked = collections.Counter()

    def seed(*_):
        numbers = (line for frame, line in traceback.walk_stack(None) if frame.f_code.co_filename == script)
        text = linecache.getline(script, next(numbers, 0)).strip()
        asked[text] += 1
        return zlib.crc32(repr((chance, text, asked[text])).encode()) >> 2

    get_seed = random_seed.get_seed
    random_seed.get_seed = lambda own: get_seed(seed() if own is None else own)
    keras.src.random.seed_generator.python_random = types.SimpleNamespace(randint=seed)


def main(script, result_file, chance, clock):
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))
    keras.config.disable_interactive_logging()  # Keras's bars and tables
    keras.utils.set_random_seed(int(chance))
    if int(chance):
        seed_by_line(script, chance)
    set_clock(script, *_CLOCKS[int(clock)])
    folder = Path.cwd()
    sys.argv, sys.path[0] = [script], os.path.dirname(script)
    runpy.run_path(script, run_name="__main__")
    gc.collect()  # closes the files that the script left open
    os.remove(script)
    Path(result_file).write_bytes(pickle.dumps(contents.of_folder(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
