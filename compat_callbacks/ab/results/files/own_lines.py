"""Leaves out what libraries add to a script's log file: their logging, and Keras's bars and tables."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator

from ....recording.plan import Plan
from ....recording.results.writing import LIBRARIES_LINES

_COLOR = re.compile(r"\x1b\[\d*(;\d+)*m|\x08")
_BAR = re.compile(r" *\d+/(\d+|Unknown) (\[[=>.]+\]|━+)|( *\d+/\d+)? - \d+s - (\S+/step|\w+: )")
_MESSAGE = re.compile(
    r"Train on \d+ (samples|steps)|Epoch \d+: (early stopping|saving model|\w+ improved from"
    r"|\w+ did not improve|ReduceLROnPlateau |LearningRateScheduler )|Restoring model weights from"
)
_EPOCH = re.compile(r"Epoch \d+/\d+\s*")
_TABLE_TOP, _TABLE_HEAD = re.compile(r'Model: ".*"|_{20,}$|┏━'), re.compile(r"(┃ )?Layer \(type\) ")
_TABLE_END, _AFTER_TABLE = (
    re.compile(r" ?Non-trainable params: "),
    re.compile(r" ?Optimizer params: |_{20,}$"),
)


class OwnLines:
    def __init__(self, plan: Plan) -> None:
        self._logged: set[int] = set()
        if plan.file(LIBRARIES_LINES).exists():
            with plan.file(LIBRARIES_LINES).open() as file:
                self._logged = {hash(line) for record in file for line in json.loads(record).split("\n")}

    def of(self, lines: Iterable[str]) -> Iterator[str]:
        """Keras's empty lines cannot be told from the script's, so all go after its first output."""
        plain = (_COLOR.sub("", line.rstrip("\n")) for line in lines)
        own, *later = itertools.tee(plain, 4)
        ahead = [itertools.islice(each, count, None) for count, each in enumerate(later, 1)]
        in_table = after_table = has_kerass = False
        for line, *following in itertools.zip_longest(own, *ahead, fillvalue=""):
            in_table |= bool(_TABLE_TOP.match(line) and any(map(_TABLE_HEAD.match, following)))
            after_table &= bool(_AFTER_TABLE.match(line))
            leads_to_bar = _EPOCH.fullmatch(line) and _BAR.match(next(filter(None, following), ""))
            is_kerass = in_table or after_table or leads_to_bar or _BAR.match(line) or _MESSAGE.match(line)
            has_kerass |= bool(is_kerass)
            if not (is_kerass or hash(line) in self._logged or (has_kerass and not line.strip())):
                yield line
            if in_table and _TABLE_END.match(line):
                in_table, after_table = False, True
