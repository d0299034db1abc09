"""Finds a name in the table, or else in the catalogue."""

import re

from ....old_apis.contrib import CONTRIB_NAMES, V1
from ....old_apis.recorded import KERAS_3, TENSORFLOW, Signature, below, join
from ....old_apis.renames import KEPT, KEPT_MODULES
from . import initializers, layers, ops, outside, plain, training, variables  # noqa: F401
from .calls import Bound, Call, Today, UntranslatableError, shown
from .entries import ENTRIES, Entry

_SAME_MODULES = {
    "contrib.slim.layers": "contrib.layers",
    "contrib.slim": "contrib.layers",
    "contrib.layers.python.layers": "contrib.layers",
    "app.flags": "flags",
    "contrib.learn.python.learn.preprocessing": "contrib.learn.preprocessing",
    "python.platform.flags": "flags",
    "python.platform.gfile": "gfile",
    "python.ops.rnn_cell": "nn.rnn_cell",
    **{f"python.ops.{name}": "nn" for name in ("rnn", "nn", "nn_ops", "nn_impl")},
    **{f"python.ops.{kind}_ops": "" for kind in ("array", "clip", "init", "math", "random", "state")},
    "python.framework.dtypes": "",
}
_SAME_IN_KERAS = re.compile(r"datasets(\.\w+)*|utils\.(to_categorical|get_file|pad_sequences)")
# What today's datasets lack.
_OF_OLD_DATASETS = re.compile(r"make_\w+_iterator|output_\w+|from_sparse_tensor_slices|\w+_with_legacy_\w+")
_ADVICE = {
    r"train\.(\w+_producer|(shuffle_)?batch(_join)?|\w*[qQ]ueue_?[rR]unners?)|\w+(Reader|Queue)": (
        "read the data with `tf.data`"
    ),
    r"estimator\..*|contrib\.learn\..*": "build the model outside an Estimator",
    r"train\.(Monitored\w+|Supervisor)": "use a plain `tf.Session`",
    r"keras\..*": "use the layer of `tf.layers`, or train the whole model with Keras",
    r"Print": "use `tf.print`",
}


def name_today(dotted: str) -> str:
    """Today's spelling of a name that is only referred to."""
    path = _path(dotted)
    if entry := _entry(path):
        if entry.name is None:
            raise UntranslatableError(
                f"{shown(dotted)} takes other arguments today, so it is ported only where it is called: "
                "call it by this name, as in a `lambda`."
            )
        return entry.name
    if name := _whole_module_name(dotted, path) or outside.name_today(path) or _plain_name(path):
        return name
    edit = next(
        (edit for pattern, edit in _ADVICE.items() if re.fullmatch(pattern, path)),
        "write it with TensorFlow's plain ops",
    )
    raise UntranslatableError(f"{shown(dotted)} has no known equal in TensorFlow 2: {edit}.")


def call_today(call: Call) -> Today:
    path = _path(call.dotted)
    entry, new, signature = _entry(path), plain.successor(path), _signature(path)
    if entry and signature:
        bound = Bound(call, signature)
        today = entry.spell(bound)
    elif new and signature and not _takes_the_same(path, new, call):
        bound = Bound(call, signature)
        today = plain.respelt(bound, new)
    else:
        return Today(None, name_today(call.dotted))
    bound.finish()
    return today


def makes_object(dotted: str) -> bool:
    entry = _entry(_path(dotted))
    return entry is not None and entry.makes_object


def parameters(dotted: str) -> tuple[str, ...]:
    """1.15's parameters in their order, or none if they are not known."""
    return (_signature(_path(dotted)) or Signature()).positional


def _path(dotted: str) -> str:
    """The path below `tensorflow`, where contrib and the inner modules only repeat another."""
    path = below(dotted, "tensorflow")
    if path is None:
        return f"<{dotted}>"
    for module, same in _SAME_MODULES.items():
        if (rest := below(path, module)) is not None:
            path = join(same, rest)
            break
    package, _, rest = path.removeprefix("contrib.").partition(".")
    # slim showed the functions of contrib.framework too.
    moved = CONTRIB_NAMES.get("framework" if package == "layers" else package, {}).get(rest, "")
    if path.startswith("contrib.") and moved.startswith(f"{V1}:"):
        return moved.removeprefix(f"{V1}:")
    return path


def _entry(path: str) -> Entry | None:
    return next((ENTRIES[name] for name in plain.old_names(path) if name in ENTRIES), None)


def _signature(path: str) -> Signature | None:
    entry = _entry(path)
    return (entry and entry.signature) or plain.old_signature(path)


def _takes_the_same(path: str, new: str, call: Call) -> bool:
    """Whether it is the very function still, with these keywords. Then even `*` arguments may stay."""
    signature = TENSORFLOW.signature(new) or Signature()
    is_open = TENSORFLOW.entries[TENSORFLOW.first_name(new)].endswith("**)")
    return plain.is_unchanged(path, new) and (
        is_open or all(name in signature for name in call.keywords if name)
    )


def _whole_module_name(dotted: str, path: str) -> str | None:
    for old, new in KEPT_MODULES.items():
        if (rest := below(dotted, old)) is not None:
            return join("kept" + new.removeprefix(KEPT), rest)
    in_keras = (below(path, "keras") or "").replace("preprocessing.sequence.", "utils.")
    return f"keras.{in_keras}" if _SAME_IN_KERAS.fullmatch(in_keras) and KERAS_3.offers(in_keras) else None


def _plain_name(path: str) -> str | None:
    if not path or path == "__version__":
        return join("tf", path)
    exported, attributes = TENSORFLOW.split(f"compat.v1.{path}")
    exported = exported.removeprefix("compat.v1.")
    if _entry(exported) or _OF_OLD_DATASETS.fullmatch(attributes):
        return None
    new = plain.successor(exported)
    return join("tf", new, attributes) if new else None
