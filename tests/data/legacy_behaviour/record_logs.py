"""Records old scripts again on TensorFlow 1.15.5, in the fixed order: python record_logs.py SCRIPT...

The .json file beside each script keeps its series and its steps, and gets new values where it has any.
"""
import glob
import json
import os
import runpy
import sys
import tempfile

import tensorflow as tf
from keras import backend as K

import fixed_order

fixed_order.apply()
for script in sys.argv[1:]:
    K.clear_session()
    with tempfile.TemporaryDirectory() as logs:
        sys.argv = [script, logs]
        runpy.run_path(script, run_name='__main__')
        logged = {}
        for path in sorted(glob.glob(logs + '/**/*tfevents*', recursive=True)):
            for event in tf.train.summary_iterator(path):
                for value in event.summary.value:
                    key = '%s:%s' % (os.path.relpath(os.path.dirname(path), logs), value.tag)
                    logged.setdefault(key, []).append([event.step, float('%.6g' % value.simple_value)])
    with open(script[:-2] + 'json') as file:
        series = {key: old if old[0][1] is None else logged[key] for key, old in json.load(file).items()}
    with open(script[:-2] + 'json', 'w') as file:
        file.write('{\n%s\n}\n' % ',\n'.join(' %s: %s' % (json.dumps(k), json.dumps(v)) for k, v in series.items()))
