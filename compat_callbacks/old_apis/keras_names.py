"""One name for each Keras object, through whichever package and module path a script reaches it."""

import functools
from dataclasses import dataclass

from . import idioms
from .defaults import STANDALONE_OPTIMIZERS
from .idioms import Idiom
from .module_paths import MOVED_MODULES
from .recorded import KERAS_2_2, KERAS_3, TF_KERAS, TF_KERAS_1_15, below, join
from .removals import SESSION_FUNCTIONS

STANDALONE = "keras"
IN_TENSORFLOW = "tensorflow.keras"
IN_COMPAT_V1 = "tensorflow.compat.v1.keras"
PRIVATE = "tensorflow.python.keras"
TF_KERAS_PACKAGE = "tf_keras"

# The paths to tf.keras's source, the longest of each kind first.
PRIVATE_ROOTS = (
    *(
        f"{PRIVATE}{rest}"
        for rest in ("._impl.keras", "._impl", ".api._v1.keras", ".api._v1", ".api.keras", ".api", "")
    ),
    *(f"tensorflow.contrib.keras{rest}" for rest in (".api.keras", ".api", ".python.keras", ".python", "")),
)
# Where Keras is found: the package that each place counts as, and the part of Keras that it holds.
_ROOTS = {
    "keras": (STANDALONE, ""),
    "keras_applications": (STANDALONE, "applications"),
    "keras_preprocessing": (STANDALONE, "preprocessing"),
    "tf_keras": (TF_KERAS_PACKAGE, ""),
    "tensorflow.keras": (IN_TENSORFLOW, ""),
    "tensorflow.optimizers": (IN_TENSORFLOW, "optimizers"),
    "tensorflow.compat.v1.keras": (IN_COMPAT_V1, ""),
    "tensorflow.compat.v2.keras": (IN_TENSORFLOW, ""),
    **dict.fromkeys(PRIVATE_ROOTS, (PRIVATE, "")),
}
# The public modules that took the contents of private packages.
_HEIRS = {"engine": ("layers", "models", "utils"), "optimizer_v2": ("optimizers",), "saving": ("models",)}


@dataclass(frozen=True)
class KerasName:
    package: str
    written: str  # the path below the package, as the script has it

    @property
    def public(self) -> str | None:
        """The path in tf-keras, as near to the written one as can be. None if tf-keras lacks the object."""
        return _public_path(self.written)

    @property
    def name(self) -> str:
        """The name that rules know it by, such as `layers.Conv2D`, `optimizers.Adam` or `Input`."""
        if self.public is None:
            parts = _without_leaks(self.written).split(".")
            return join(parts[0], *parts[1:][-1:])
        return TF_KERAS.first_name(self.public).replace("optimizers.legacy.", "optimizers.")

    @property
    def leaked(self) -> str | None:
        """What `K.tf.log` or the `np` of a star import really is."""
        parts = self.written.split(".")
        for end in range(1, len(parts) + 1):
            if module := KERAS_2_2.leaked_module(_without_leaks(join(*parts[:end]))):
                return join(module, *parts[end:])
        return None

    @property
    def is_old(self) -> bool:
        """Whether Keras 2.2.4 or tf.keras 1.15 had it."""
        return KERAS_2_2.offers(self.written) or TF_KERAS_1_15.offers(self.written)

    @property
    def removal_idiom(self) -> Idiom:
        """What it is called that this name is gone."""
        if self.name == "utils.multi_gpu_model":
            return idioms.MULTI_GPU_MODEL
        return idioms.BACKEND_FUNCTIONS if self.name.startswith("backend.") else idioms.REMOVED_API

    @property
    def is_keras3_only(self) -> bool:
        return KERAS_3.offers(self.written) and self.public is None and not self.is_old


@functools.cache
def keras_name(dotted: str) -> KerasName | None:
    for root, (package, part) in _ROOTS.items():
        if (rest := below(dotted, root)) is not None:
            return KerasName(package, join(part, rest))
    return None


@functools.cache
def name_idiom(module: str, name: str) -> Idiom | None:
    """The idiom that using `keras.MODULE.NAME` is, if today's Keras 2 does not have it so."""
    keras = KerasName(STANDALONE, join(module, name))
    if join(STANDALONE, keras.written) in MOVED_MODULES:
        return idioms.KERAS_MODULE_PATHS
    if keras.name.removeprefix("optimizers.") in STANDALONE_OPTIMIZERS:
        return idioms.LEGACY_OPTIMIZERS if keras.name.endswith(name) else idioms.OPTIMIZER_NAMES
    is_gone = keras.is_old and keras.public is None and not keras.leaked
    return keras.removal_idiom if is_gone or keras.name in SESSION_FUNCTIONS else None


def _without_leaks(path: str) -> str:
    """`layers.K.mean` is `backend.mean`."""
    walked = ""
    for part in path.split("."):
        walked = join(KERAS_2_2.first_name(walked) if KERAS_2_2.is_module(walked) else walked, part)
    return KERAS_2_2.first_name(walked) if KERAS_2_2.is_module(walked) else walked


@functools.cache
def _public_path(written: str) -> str | None:
    if TF_KERAS.offers(written):
        return written
    path = _without_leaks(written)
    if TF_KERAS.offers(path):
        return path
    top, *inner = path.split(".")
    if KERAS_2_2.is_module(path):
        return below(MOVED_MODULES.get(join("keras", path), ""), "keras")
    if (heir := below(MOVED_MODULES.get(join("keras", top, *inner[:-1]), ""), "keras")) and (
        join(heir, *inner[-1:]) in TF_KERAS
    ):
        return join(heir, *inner[-1:])
    if top in ("applications", "datasets") or (KERAS_3.offers(written) and not KERAS_2_2.offers(written)):
        return None  # a namesake in another module would be another model, data set or function
    for index, member in enumerate(inner):
        old = join(top, *inner[: index + 1])
        namesakes = [join(module, member) for module in _HEIRS.get(top, (top,))]
        for candidate in (*namesakes, *KERAS_2_2.all_names(old)):
            if candidate in TF_KERAS and not TF_KERAS.is_module(candidate) and not KERAS_2_2.is_module(old):
                return join(candidate, *inner[index + 1 :])
    return None
