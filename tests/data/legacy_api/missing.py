"""Run this through `compat-callbacks run`. It prints, as JSON, the recorded names that are not offered."""
import json
import os

import tensorflow as tf

HERE = os.path.dirname(os.path.abspath(__file__))


def find(path):
    """A method is looked up on an instance, since the mode decides a model's bases."""
    owner, _, name = path.rpartition('.')
    if owner.rpartition('.')[2] in ('Model', 'Sequential', 'Layer'):
        instance = find(owner)()
        return name in dir(instance) or getattr(instance, name)
    return getattr(find(owner), name) if owner else tf


def is_missing(path):
    try:
        find(path)
    except AttributeError:
        return True
    return False


missing = {}
for file_name in ('tf_keras_1.15.tsv', 'tensorflow_1.15.tsv'):
    with open(os.path.join(HERE, file_name)) as file:
        missing[file_name] = list(filter(is_missing, (line.split()[0] for line in file)))
print(json.dumps(missing))
