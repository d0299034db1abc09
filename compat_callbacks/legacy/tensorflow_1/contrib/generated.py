"""Stands in for the generated ops of `tf.contrib`, whose compiled libraries are gone."""

import os
import re
from types import ModuleType

import tensorflow as tf

from ....old_apis import idioms
from ....originals import cache
from ..refusals import refusal, refuse_the_rest
from .compiled import beam_search, crosses, images, variables

_COMPILED = "It was compiled for TensorFlow 1.15, so write it in TensorFlow ops."
_WRITTEN = {
    "gen_beam_search_ops": beam_search,
    "gen_distort_image_ops": images,
    "gen_image_ops": images,
    "gen_resampler_ops": images,
    "gen_sparse_feature_cross_op": crosses,
    "gen_variable_ops": variables,
}


def define_ops(module: ModuleType, source: str) -> None:
    written = _WRITTEN.get(module.__name__.rpartition(".")[2])
    for name in re.findall(r"^def ([a-z]\w*)\(", source, re.MULTILINE):
        op = getattr(written, name, None) or refusal(
            f"{module.__name__}.{name}", _COMPILED, idioms.TF_CONTRIB
        )
        setattr(module, name, op)


def load_op_library(path: str) -> ModuleType:
    """contrib's own libraries are not there. Scripts load theirs with this too."""
    if not cache.holds(path):
        return tf.load_op_library(path)
    return refuse_the_rest(ModuleType(os.path.basename(path)), _COMPILED, idioms.TF_CONTRIB)
