"""Runs each case of a file in a fresh, seeded graph, and saves what it returns as JSON.

    python CASES.py OUTPUT.json [CASE...]

The .json file beside each file of cases is its output on TensorFlow 1.15.5 with Keras 2.2.4: see record.py.
"""
import json
import os
import random
import sys
import tempfile
import traceback

import numpy as np
import tensorflow as tf


def plain(value):
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    return float('%.6g' % value) if isinstance(value, float) else value


def main(namespace, clear_session):
    output = os.path.abspath(sys.argv[1])
    results = {}
    for name, case in list(namespace.items()):
        if name.startswith('case_') and name[5:] in (sys.argv[2:] or [name[5:]]):
            clear_session()
            random.seed(1)
            np.random.seed(1)
            tf.set_random_seed(1)
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                try:
                    results[name[5:]] = plain(case())
                except Exception as error:
                    results[name[5:]] = {'raised': type(error).__name__, 'traceback': traceback.format_exc()}
                os.chdir(os.path.dirname(output))
    with open(output, 'w') as file:
        lines = (' %s: %s' % (json.dumps(name), json.dumps(value, sort_keys=True)) for name, value in results.items())
        file.write('{\n' + ',\n'.join(lines) + '\n}\n')
