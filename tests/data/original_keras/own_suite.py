"""Runs Keras's own tests, and writes a line of JSON for each: own_suite.py RESULTS PYTEST_ARGUMENTS..."""
import gc
import json
import random
import sys
import time

import keras  # noqa: F401 (before pytest puts `tests/keras` within reach)
import numpy as np
import pytest


class Recorder:
    def __init__(self, file):
        self.file = file

    def pytest_runtest_logstart(self):
        random.seed(0)
        np.random.seed(0)
        self.start = time.process_time()

    def pytest_runtest_logreport(self, report):
        if report.when == 'call' or not report.passed:
            self.write(report, time.process_time() - self.start)

    def pytest_collectreport(self, report):
        if report.failed:
            self.write(report, 0)

    def pytest_collection_finish(self):
        gc.freeze()  # or each collection walks through all of TensorFlow

    def write(self, report, seconds):
        line = {'test': report.nodeid, 'outcome': report.outcome, 'cpu': seconds, 'why': report.longreprtext[-1500:]}
        print(json.dumps(line), file=self.file, flush=True)


def warns(category, _warns=pytest.warns, **options):
    """Before pytest 8, None recorded whatever warnings came."""
    return pytest.WarningsRecorder(_ispytest=True) if category is None else _warns(category, **options)


if __name__ == '__main__':
    pytest.warns = warns
    with open(sys.argv[1], 'w') as results:
        options = ['-q', '--tb=short', '--assert=plain', '-p', 'no:cacheprovider', '-p', 'no:warnings', '--rootdir=.']
        pytest.main([*options, '--continue-on-collection-errors', *sys.argv[2:]], [Recorder(results)])
