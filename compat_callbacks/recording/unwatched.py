"""A side whose training is not watched. It also runs on Python 2.7: `python unwatched.py FILE SCRIPT ARGS`.

It seeds Python and NumPy, gives the script a clock that is the same on both sides, and notes in FILE what the
script's own code prints, in the rows that `results/printed.py` reads.
"""

import atexit
import os
import random
import re
import runpy
import sys
import time

_LIBRARIES = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "<")
_FIRST_READING, _TICK = 1.5e9, 0.25
# How the two Pythons spell one value: u'a' and b'a', 1L, and <type 'int'>.
_SPELLINGS = re.compile(r"""\b[ub](?=['"])|(?<=\d)L\b|(?<=<)(type|class)(?= ')""")


def _scripts_line():  # type: () -> str
    """The place that called the function which asks. It is empty for a library."""
    frame = sys._getframe(2)
    file = frame.f_code.co_filename
    is_installed = file.startswith(_LIBRARIES) or "-packages" + os.sep in file
    return "" if is_installed else "%s:%d" % (os.path.basename(file), frame.f_lineno)


class _Copier(object):
    def __init__(self, path):  # type: (str) -> None
        self._stream, self._rows = sys.stdout, open(path, "ab", 0)
        self._begun, self._place = "", ""

    def __getattr__(self, name):  # type: (str) -> object
        return getattr(self._stream, name)

    def write(self, text):  # type: (str) -> None
        self._stream.write(text)
        place = _scripts_line()
        if place:
            self._place = self._place if self._begun else place
            native = text if isinstance(text, str) else text.encode("utf-8")
            lines = re.split("[\r\n]", self._begun + native)
            self._begun = lines.pop()
            for line in lines:
                self._note(line)
                self._place = place

    def end_line(self):  # type: () -> None
        self._note(self._begun)

    def _note(self, line):  # type: (str) -> None
        if line.strip():
            row = "0\0001\0%s\0%s\n" % (self._place, _SPELLINGS.sub("", line).strip())
            self._rows.write(row if isinstance(row, bytes) else row.encode("utf-8", "surrogateescape"))


def prepare(printed_file):  # type: (str) -> None
    import numpy

    random.seed(0)
    numpy.random.seed(0)
    real_time, readings = time.time, [_FIRST_READING]

    class Clock(object):  # A function would become a method of a class that keeps it.
        def __call__(self):  # type: () -> float
            if not _scripts_line():
                return real_time()
            readings[0] += _TICK
            return readings[0]

    vars(time)["time"] = Clock()
    sys.stdout = copier = _Copier(printed_file)
    atexit.register(copier.end_line)


if __name__ == "__main__":
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[2]))
    prepare(sys.argv[1])
    del sys.argv[:2]
    # Python 2 empties a module that nothing refers to, and `runpy` takes this one's name.
    _this = sys.modules["__main__"]
    runpy.run_path(sys.argv[0], run_name="__main__")
