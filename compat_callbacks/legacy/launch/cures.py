"""What would cure a script's failure: another release, an old package, or the real TensorFlow 1.15."""

import importlib.metadata
import re
import sys
import traceback

from ...dating.pins import pinned
from ...internals.frames import is_old, is_users
from ...old_apis import aliases, behaviours, early
from ...old_apis.neighbours import FORMER_MODULES, HUB_NAMES, OLD_HUB, REMOVED, RENAMED, lent_by_numpy
from ...old_apis.recorded import ONLY_IN_ORIGINAL, TENSORFLOW, TF_KERAS, TF_KERAS_1_15, below, join
from ..release import had

_MISSING = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"
    r"|cannot import name '(?P<imported>\w+)' from '(?P<source>[\w.]+)'"
    r"|^`(?P<root>tf|np)(?P<rest>\.[\w.]+)`"
)
_ROOTS = {"tf": "tensorflow", "np": "numpy"}
# Errors that a script for an earlier release meets: what it had, the release to name, and the error's words.
_SYMPTOMS = (
    (behaviours.TENSORS_WITHOUT_LEN, "1.14", r"len is not well defined for"),
    (
        behaviours.ARGPARSE_FLAGS,
        "1.4",
        r"(UnrecognizedFlag|IllegalFlagValue|DuplicateFlag)Error|: _parse_flags$",
    ),
    (behaviours.CELLS_WITH_INPUT_SIZE, "1.1", r"TypeError.*'input_size'"),
    (behaviours.LOSS_FUNCTIONS_BY_POSITION, "1.1", r"unexpected keyword argument 'logits'"),
    (behaviours.CELLS_BY_SCOPE, "1.0", r"(?s)Dimensions must be equal.*(multi_rnn_cell|bidirectional_rnn)/"),
    (behaviours.BEFORE_1_0, "0.12", r"TypeError.*'(concat_dim|split_dim|num_split|targets)'|by name only"),
)
_FOR_OLD_CODE = {
    *FORMER_MODULES,
    *RENAMED,
    *REMOVED,
    *(f"numpy.{name}" for name in (*aliases.NUMPY_ALIASES, *aliases.NUMPY_REMOVALS)),
    *(f"collections.{name}" for name in aliases.COLLECTIONS_ALIASES),
    *(f"time.{name}" for name in aliases.TIME_ALIASES),
}


def missing_name(error: BaseException) -> str:
    """The dotted name that a module turned out to lack. Otherwise it is empty."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return error.name
    found = _MISSING.search(str(error)) if isinstance(error, AttributeError | ImportError) else None
    if found is None:
        return ""
    if found["root"]:
        return _ROOTS[found["root"]] + found["rest"]
    dotted = join(found["module"] or found["source"], found["name"] or found["imported"])
    return dotted.replace("._api.v2", "")


def is_only_in_original(dotted: str) -> bool:
    module, _, name = dotted.rpartition(".")
    return (
        ONLY_IN_ORIGINAL.entries.get(dotted) == "" or name in ONLY_IN_ORIGINAL.entries.get(module, "").split()
    )


def cure(error: BaseException) -> str | None:
    callers = (frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__))
    # The import system and our hooks only pass an error on.
    askers = [each for each in callers if not re.match("importlib|compat_callbacks", _name(each))]
    script = next((each["__file__"] for each in askers if is_users(each) and "__file__" in each), ".")
    if not (dotted := missing_name(error)):
        owner = getattr(error, "obj", None) if isinstance(error, AttributeError) else None
        return _earlier_release(error) or _old_package(type(owner).__module__, script)
    if askers and not is_old(askers[-1]):
        return _inclusion(_name(askers[-1]).partition(".")[0], dotted)
    return _other_release(dotted) or _old_package(dotted, script)


def _name(module_globals: dict[str, object]) -> str:
    return str(module_globals.get("__name__"))


def _earlier_release(error: BaseException) -> str | None:
    words = f"{type(error).__name__}: {error}"
    for behaviour, version, symptom in _SYMPTOMS if had(behaviours.TENSORFLOW_1) else ():
        if re.search(symptom, words) and not had(behaviour):
            return f"TensorFlow 1.15 raised this too. If the script is older, add `--tensorflow {version}`."
    if had(behaviours.ARGPARSE_FLAGS) and re.search(r"'_FlagValues'|: (flag_values_dict|\w+_parsed)$", words):
        return "these are the flags of TensorFlow 1.4. If the script is later, add `--tensorflow 1.15`."
    return None


def _inclusion(package: str, dotted: str) -> str | None:
    is_restored = dotted in _FOR_OLD_CODE or lent_by_numpy(dotted) or dotted.startswith("tensorflow.")
    if is_restored and package not in ("tensorflow", "tf_keras"):
        return f"{package} sees today's libraries. If it is old too, add `--include {package}`."
    return None


def _other_release(dotted: str) -> str | None:
    if not (path := below(dotted, "tensorflow")):
        return None
    in_keras = below(path, "keras")
    if known := early.known_part(path):
        had_by = early.had_by(known)
        version = "" if had(had_by) else "0.12" if had_by is behaviours.BEFORE_1_0 else "1.4"
    elif not had(behaviours.TENSORFLOW_1):
        is_in_1 = TF_KERAS_1_15.offers(in_keras) if in_keras else TENSORFLOW.offers(f"compat.v1.{path}")
        version = "1.15" if is_in_1 or path.startswith(("contrib", "examples")) else ""
    else:
        is_in_2 = TF_KERAS.offers(in_keras) if in_keras else TENSORFLOW.offers(path)
        version = "2.4" if is_in_2 and not is_only_in_original(dotted) else ""
    if not version:
        return None
    later = " or later" * (version == "2.4")
    return f"TensorFlow {version}{later} had `tf.{path}`. To get it, add `--tensorflow {version}`."


def _old_package(dotted: str, script: str) -> str | None:
    package, _, name = dotted.partition(".")
    if package == "tensorflow_hub" and HUB_NAMES.fullmatch(name):
        return f"today's tensorflow-hub has no `{name}`. `pip install {OLD_HUB}` gives one that works here."
    # Their old releases cannot be installed beside today's TensorFlow.
    if re.fullmatch(r"tensorflow|tensorboard|keras|numpy|scipy|pandas|h5py|matplotlib", package):
        return None
    if package in sys.stdlib_module_names or not (
        pin := pinned(script, re.escape(package).replace("_", "[-_]"))
    ):
        return None
    installed = next((found.version for found in importlib.metadata.distributions(name=package)), None)
    if installed and installed in pin.specifier:
        return None
    wanted = f"{package.replace('_', '-')}{pin.specifier}"
    have = f"{installed} is installed" if installed else "it is not installed"
    # Its own pins may be of a TensorFlow or a NumPy that would replace today's.
    return f"{pin.file.name} asks for {wanted}, and {have}. Try `pip install --no-deps '{wanted}'`."
