"""Where `tf.estimator` finds its names."""

from ....old_apis import behaviours, idioms
from ...errors import explain
from ...hooks.facade import Recipe
from ...release import had
from . import release

API = f"{release.NAME}.python.estimator.api._v1.estimator"


def explain_missing(path: str) -> str | None:
    if "BoostedTrees" not in path:
        return None
    problem = f"`{path.replace('tensorflow', 'tf', 1)}` is not restored, since TensorFlow has lost its ops"
    return explain(problem, "Use TensorFlow Decision Forests.", idioms.TF_ESTIMATOR)


def recipe(path: str) -> Recipe | None:
    if path != "tensorflow.estimator":
        return None
    api = API if had(behaviours.TENSORFLOW_1) else API.replace("_v1", "_v2")
    return Recipe([api], idiom=idioms.TF_ESTIMATOR, explain_missing=explain_missing)
