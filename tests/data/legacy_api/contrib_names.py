"""Lists the names of `tf.contrib`'s parts and of `tf.estimator` on TensorFlow 1.15, or those that `run` lacks.

    python contrib_names.py record
    compat-callbacks run contrib_names.py
"""
import functools
import json
import os
import sys
import types

import tensorflow as tf

RECORD = os.path.join(os.path.dirname(os.path.abspath(__file__)), 'contrib_1.15.json')


def find(path):
    try:
        return functools.reduce(getattr, path.split('.'), tf)
    except (AttributeError, ImportError):
        return None


def public(path):
    return [name for name in dir(find(path)) if name[0] != '_' and name not in ('absolute_import', 'division', 'print_function')]


if sys.argv[1:] == ['record']:
    paths = ['contrib.' + name for name in public('contrib') if name not in ('ffmpeg', 'keras', 'quantization')]
    paths += ['estimator' + rest for rest in ('', '.experimental', '.export', '.inputs', '.tpu')]
    names = {path: ' '.join(name for name in public(path) if not isinstance(find(path + '.' + name), (types.ModuleType, type(None))))
             for path in paths}
    with open(RECORD, 'w') as file:
        json.dump(names, file, indent=0, sort_keys=True)
else:
    with open(RECORD) as file:
        names = {path: text.split() for path, text in json.load(file).items()}
    missing = {path: [name for name in names[path] if find(path + '.' + name) is None] for path in names}
    print(json.dumps({'total': sum(map(len, names.values())), 'missing': {path: gone for path, gone in missing.items() if gone}}))
