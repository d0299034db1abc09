"""Record the names and signatures that `check` and `migrate` look up, as they cannot import the libraries.

    python tests/migrate/record_api.py

On TensorFlow 1.15.5 with Keras 2.2.4 it writes the two old records, on 0.12.1 its own, and on
TensorFlow 2 the others. It has to run on Python 3.6. `compat_callbacks.migrate.api` describes the format.
"""

import collections
import inspect
import json
import os
import pkgutil
import sys
import types
from pathlib import Path

RECORDS = Path(__file__).resolve().parents[2] / "compat_callbacks" / "old_apis" / "recorded"
# Keras 2.2.4 had no `__all__`, so scripts got these modules from it, by star import or as `K.tf`.
LEAKED = ("numpy", "tensorflow", "os", "time", "json", "csv", "warnings", "copy")
SKIPPED = (
    "src",
    "api",
    "compat",
    "raw_ops",
    "python",
    "core",
    "compiler",
    "tools",
    "tsl",
    "experimental.numpy",
)


def parameters(target):
    """A class's own parameters, then as keywords those that it hands on to its bases."""
    bases = target.__mro__[:-1] if inspect.isclass(target) else ()
    functions = [vars(base)["__init__"] for base in bases if "__init__" in vars(base)] or [target]
    ordered, keywords, is_open = [], [], True
    for depth, function in enumerate(functions):
        try:
            found = list(inspect.signature(function).parameters.values())[1 if bases else 0 :]
        except (TypeError, ValueError):  # a built-in: nothing is known of its parameters
            return "**"
        for parameter in found:
            if parameter.kind == parameter.POSITIONAL_OR_KEYWORD and not depth:
                ordered.append(parameter.name)
            elif parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                keywords.append(parameter.name)
        is_open = any(parameter.kind == parameter.VAR_KEYWORD for parameter in found)
        if not is_open:
            break
    keywords = sorted(set(keywords) - set(ordered))
    return " ".join(ordered + (["*", *keywords] if keywords else []) + (["**"] if is_open else []))


def walk(root, is_own, skipped=SKIPPED):
    """Public names and their objects, the shallowest first."""
    queue, seen = collections.deque([("", root)]), {id(root)}
    while queue:
        prefix, module = queue.popleft()
        for name in sorted(dir(module)):
            if name.startswith("_") or prefix + name in skipped or not hasattr(module, name):
                continue
            value = getattr(module, name)
            if isinstance(value, types.ModuleType) and is_own(value) and id(value) not in seen:
                seen.add(id(value))
                queue.append((prefix + name + ".", value))
            yield prefix + name, value


def describe(names, is_own):
    record, first_names = {}, {}
    for name, value in names:
        is_module = isinstance(value, types.ModuleType)
        if is_module and not is_own(value):
            record[name] = "import " + value.__name__ if value.__name__ in LEAKED else "value"
        elif not (is_module or callable(value)):
            record[name] = "value"
        elif first_names.setdefault(id(value), (name, value))[0] != name:
            record[name] = "is " + first_names[id(value)][0]
        else:
            record[name] = "module" if is_module else "(" + parameters(value) + ")"
    return record


def named(*parts):
    return lambda module: any(part in module.__name__ for part in parts)


def public_api(root, *parts):
    return describe(walk(root, named(*parts)), named(*parts))


def standalone_keras():
    import keras

    for module in pkgutil.walk_packages(keras.__path__, "keras."):
        if not module.name.endswith(("cntk_backend", "theano_backend", "legacy.models")):
            __import__(module.name)
    # The real module paths come first, so that `keras.backend` is not known as `keras.activations.K`.
    modules = {"keras." + name: value for name, value in _submodules(keras)}
    names = [(path[len("keras.") :], module) for path, module in modules.items()]
    for path, module in [("keras", keras), *modules.items()]:
        prefix = (path + ".")[len("keras.") :]
        names += [(prefix + name, value) for name, value in sorted(vars(module).items()) if name[0] != "_"]
    unique = dict(reversed(names))
    own = {id(module) for module in modules.values()}
    return describe(((name, unique[name]) for name in dict(names)), lambda module: id(module) in own)


def _submodules(package):
    prefix = package.__name__ + "."
    paths = sorted((path for path in sys.modules if path.startswith(prefix)), key=lambda p: (p.count("."), p))
    return [(path[len(prefix) :], sys.modules[path]) for path in paths]


def tensorflow_2():
    """Today's names first, so that a v1 name is recorded as another name for its successor."""
    import tensorflow as tf

    is_own = named("tensorflow._api", "tensorflow.compat", "tensorboard.summary", "tf_keras.api")
    lazy = (*SKIPPED, "keras", "losses", "metrics", "optimizers", "initializers")
    current = list(walk(tf, is_own, lazy))
    v1 = [("compat.v1." + name, value) for name, value in walk(tf.compat.v1, is_own, (*SKIPPED, "keras"))]
    return {**describe(current + v1, is_own), "compat": "module", "compat.v1": "module"}


def records():
    os.environ["TF_USE_LEGACY_KERAS"] = "1"  # or `tf.compat.v1.layers` cannot be listed
    import tensorflow as tf

    if tf.__version__.startswith("0."):
        modules = {"": tf, "nn.": tf.nn, "train.": tf.train}
        names = (prefix + name for prefix in modules for name in dir(modules[prefix]) if name[0] != "_")
        return {"tensorflow_0_12": dict.fromkeys(names, "value")}
    import keras

    if tf.__version__.startswith("1."):
        return {"keras_2_2": standalone_keras(), "tf_keras_1_15": public_api(tf.keras, "api._v1.keras")}
    import keras._tf_keras.keras as keras_3_in_tf
    import tf_keras
    import tf_slim

    return {
        "tensorflow": tensorflow_2(),
        "tf_keras": public_api(tf_keras, "tf_keras."),
        "tf_slim": {name: "value" for name in dir(tf_slim) if not name.startswith("_")},
        "keras_3": public_api(keras, "keras."),
        "keras_3_in_tf": {
            name: entry
            for name, entry in public_api(keras_3_in_tf, "keras.").items()
            if name.startswith(("backend", "preprocessing"))
        },
    }


if __name__ == "__main__":
    for library, record in records().items():
        (RECORDS / f"{library}.json").write_text(json.dumps(record, indent=0, sort_keys=True) + "\n")
