"""Run this through `compat-callbacks run`. It prints, as JSON, the recorded names that are not offered."""
import importlib
import json
import os

import keras
import tensorflow as tf

HERE = os.path.dirname(os.path.abspath(__file__))


def find(path):
    """A method is looked up on an instance, since the mode decides a model's bases."""
    owner, _, name = path.rpartition('.')
    if owner.rpartition('.')[2] in ('Model', 'Sequential', 'Layer'):
        instance = find(owner)()
        return name in dir(instance) or getattr(instance, name)
    if owner.startswith('keras') and not owner.rpartition('.')[2][0].isupper():
        return getattr(importlib.import_module(owner), name)
    return getattr(find(owner), name) if owner else {'keras': keras, 'tf': tf}[name]


def is_missing(path):
    try:
        find(path)
    except AttributeError:
        return True
    return False


missing = {}
for file_name in ('keras_2.2.4.tsv', 'tf_keras_1.15.tsv', 'tensorflow_1.15.tsv'):
    with open(os.path.join(HERE, file_name)) as file:
        missing[file_name] = list(filter(is_missing, (line.split()[0] for line in file)))
print(json.dumps(missing))
