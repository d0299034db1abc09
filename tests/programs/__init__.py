"""Small old programs over all of Keras, with what they gave on the real TensorFlow 1.15.5 and Keras 2.2.4.

Each is plain source with fixed weights and data, and leaves its values in `result`. Its name is
`API.KIND.SUBJECT`, as in `tf_keras.masked.Softmax`.
To record: `python -m tests.programs.record [PATTERN...]`.
"""

import fnmatch
import json
import math
from pathlib import Path

from . import callbacks, feeding, layers, objectives
from .source import APIS, program

RUNNER = Path(__file__).with_name("runner.py")
RECORDED = Path(__file__).with_name("recorded.json")


def matches(name, patterns):
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def generated(*patterns):
    """The source of each program, with those that the original refuses."""
    return {
        name: program(api, body)
        for api in APIS
        for topic in (layers, objectives, callbacks, feeding)
        for subject, body in topic.bodies()
        if matches(name := f"{api}.{subject}", patterns or ["*"])
    }


def recorded():
    return json.loads(RECORDED.read_text())


def programs(*patterns):
    """The source of each program that ran on the original."""
    values = recorded()
    return {name: source for name, source in generated(*patterns).items() if values[name] is not None}


def results(sources, folder, start, pin_order=False):
    """Run the programs in one process. `start(script, *arguments)` runs a Python script to its end.

    `pin_order` takes the races out of the real standalone Keras's optimizers.
    """
    given, found = Path(folder, "programs.json"), Path(folder, "results.json")
    given.write_text(json.dumps(sources))
    done = start(RUNNER, given, found, *["--pin-order"] * pin_order)
    assert done.returncode == 0, done.stderr
    return json.loads(found.read_text())


def agree(found, expected):
    """Numbers within 0.1%. An array is kept as its shape and two sums, whose scale is the second."""
    if isinstance(expected, dict) and "sums" in expected:
        return (
            isinstance(found, dict)
            and found.get("shape") == expected["shape"]
            and all(
                a == b or abs(float(a) - float(b)) <= 3e-4 * float(expected["sums"][1]) + 2e-6
                for a, b in zip(found["sums"], expected["sums"], strict=True)
            )
        )
    if isinstance(expected, dict):
        is_alike = isinstance(found, dict) and found.keys() == expected.keys()
        return is_alike and all(agree(found[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(agree, found, expected))
    if isinstance(expected, float) and isinstance(found, int | float):
        return math.isclose(found, expected, rel_tol=1e-3, abs_tol=2e-6)
    return found == expected
