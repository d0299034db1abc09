"""Finds the names that the real TensorFlow 1.15 and its neighbours have, and `run` lacks.

    compat-callbacks run --original only_in_original.py all.json
    compat-callbacks run only_in_original.py all.json compat_callbacks/old_apis/recorded/only_in_original.json

The result maps a module to its missing names, or to "" if the whole module is missing.
"""
import importlib
import json
import pkgutil
import re
import sys
import types
import warnings

import tensorflow as tf

NEIGHBOURS = ('numpy', 'scipy', 'sklearn', 'tensorboard', 'pandas')
LEFT_OUT = re.compile(r'\._|test|setup|distutils|f2py|\.doc$|uploader|\.main$|externals\.\w+\.|demo|^pandas\.\w+\.')
NOISE = re.compile(r'_|absolute_import|division|print_function|.*_eager_fallback')


def own_names(module):
    listed = vars(module).get('__all__')
    if not isinstance(listed, (list, tuple)):
        home = module.__name__.replace('tensorflow_core', 'tensorflow')
        listed = [name for name, value in list(vars(module).items())
                  if str(getattr(value, '__module__', '')).replace('tensorflow_core', 'tensorflow').startswith(home)]
    return listed


def modules_below(package):
    yield package.__name__, own_names(package)
    for found in pkgutil.iter_modules(list(vars(package).get('__path__', [])), package.__name__ + '.'):
        if not LEFT_OUT.search(found.name):
            try:
                module = importlib.import_module(found.name)
            except Exception as error:  # it needs a package that the original lacks
                print('left out:', found.name, repr(error), file=sys.stderr)
            else:
                yield from modules_below(module)


def api_below(path, module, depth):
    names = [name for name in dir(module) if not NOISE.match(name) and hasattr(module, name)]
    yield path, names
    for name in names if depth else ():
        child = getattr(module, name)
        is_api = isinstance(child, types.ModuleType) and child.__name__.startswith('tensorflow')
        if is_api and name not in ('python', 'core', 'compiler', 'tools', 'compat', 'contrib'):
            yield from api_below(path + '.' + name, child, depth - 1)


def offered():
    found = [*api_below('tensorflow', tf, 3), *api_below('tensorflow.contrib', tf.contrib, 1)]
    found += [(path, own_names(module)) for path, module in list(sys.modules.items())
              if path.startswith('tensorflow.python.') and not LEFT_OUT.search(path) and '.api' not in path]
    for name in NEIGHBOURS:
        found += modules_below(importlib.import_module(name))
    return {path: sorted(name for name in set(names) if not NOISE.match(name)) for path, names in found}


def fails(statement):
    try:
        exec(statement, {'__name__': '__main__'})
    except Exception:
        return True
    return False


def lacking(modules):
    for path, names in modules.items():
        if fails('import ' + path):
            yield path, ''
        else:
            missing = [name for name in names if fails('from %s import %s' % (path, name))]
            if missing:
                yield path, ' '.join(missing)


warnings.simplefilter('ignore')
if len(sys.argv) == 2:
    record = offered()
else:
    with open(sys.argv[1]) as file:
        record = dict(lacking(json.load(file)))
with open(sys.argv[-1], 'w') as file:
    file.write(json.dumps(record, indent=0, sort_keys=True) + '\n')
