"""Idioms that `run` does not restore: it cannot, or they matter only once a script has left it."""

from .idiom import Idiom

PYTHON2_SYNTAX = Idiom("python2-syntax", "compat", silent=False, summary="The file is Python 2")
TF_ESTIMATOR = Idiom(
    "tf-estimator", "compat", silent=False, summary="`tf.estimator` is gone after TensorFlow 2.15"
)
LAMBDA_BYTECODE = Idiom(
    "lambda-bytecode",
    "compat",
    silent=False,
    summary="`Lambda` layers saved by an older Python cannot be loaded",
)
GRAPH_ONLY = Idiom(
    "graph-only", "eager", silent=False, summary="Sessions, placeholders and `K.gradients` need graph mode"
)
