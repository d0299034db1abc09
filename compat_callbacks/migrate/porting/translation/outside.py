"""Flags, logging, files and constants: what is no part of a graph."""

import functools

from ....old_apis.recorded import TENSORFLOW, Signature, below, join
from .calls import Bound, Today, call_text
from .entries import spells
from .plain import old_signature

_FLAG_KINDS = "string integer float bool boolean list"
_OF_ABSL = "DEFINE_enum DEFINE_multi_integer DEFINE_multi_float DEFINE_multi_string mark_flag_as_required"
_FILES = {
    "Copy": "copy",
    "DeleteRecursively": "rmtree",
    "Exists": "exists",
    "Glob": "glob",
    "IsDirectory": "isdir",
    "ListDirectory": "listdir",
    "MakeDirs": "makedirs",
    "MkDir": "mkdir",
    "Remove": "remove",
    "Rename": "rename",
    "Stat": "stat",
    "Walk": "walk",
}
_REDUCTIONS = {
    "NONE": "none",
    "SUM": "weighted_sum",
    "MEAN": "weighted_mean",
    "SUM_OVER_BATCH_SIZE": "weighted_sum_over_batch_size",
    **dict.fromkeys(
        ("SUM_BY_NONZERO_WEIGHTS", "SUM_OVER_NONZERO_WEIGHTS"), "weighted_sum_by_nonzero_weights"
    ),
}
_WITH_ATTRIBUTES = {
    "flags.FLAGS": "kept.LazyFlags(absl.flags.FLAGS)",
    "contrib.learn.preprocessing.VocabularyProcessor": "kept.VocabularyProcessor",
}
_NAMES = {
    "flags": "absl.flags",
    **{f"flags.{name}": f"absl.flags.{name}" for name in (*_OF_ABSL.split(), "mark_flags_as_required")},
    **{f"gfile.{name}": "tf.io.gfile.GFile" for name in ("GFile", "FastGFile", "Open")},
    **{
        f"logging.{name}": f"tf.get_logger().{name}"
        for name in ("debug", "info", "warning", "error", "fatal")
    },
    "logging.warn": "tf.get_logger().warning",
    **{f"logging.{level}": f'"{level}"' for level in ("DEBUG", "INFO", "WARN", "ERROR", "FATAL")},
    **{f"losses.Reduction.{name}": f'"{value}"' for name, value in _REDUCTIONS.items()},
    **{
        f"image.ResizeMethod.{name}": f"tf.image.ResizeMethod.{name}"
        for name in ("BILINEAR", "NEAREST_NEIGHBOR", "BICUBIC", "AREA")
    },
}


def name_today(path: str) -> str | None:
    for old, new in _WITH_ATTRIBUTES.items():
        if (rest := below(path, old)) is not None:
            return join(new, rest)
    return _NAMES.get(path)


def _flag(name: str, call: Bound) -> Today:
    today = Signature.parse("name default help * lower_bound upper_bound short_name")
    return call.respelt(name, today, {"flag_name": "name", "default_value": "default", "docstring": "help"})


for _kind in _FLAG_KINDS.split():
    spells(
        f"flags.DEFINE_{_kind}",
        signature="name default help * flag_name default_value docstring lower_bound upper_bound short_name",
        name=f"absl.flags.DEFINE_{_kind}",
    )(functools.partial(_flag, f"absl.flags.DEFINE_{_kind}"))


@spells("app.run")
def _run(call: Bound) -> Today:
    parser = "lambda argv: absl.flags.FLAGS(argv, known_only=True)"
    main = call.text("main") or "main"
    return Today(call_text("absl.app.run", main, argv=call.text("argv"), flags_parser=parser))


@spells("logging.set_verbosity")
def _set_verbosity(call: Bound) -> Today:
    return Today(f"tf.get_logger().setLevel({call.need('v').text})")


def _file_function(old: str, new: str, call: Bound) -> Today:
    before, today = old_signature(old) or Signature(), TENSORFLOW.signature(new) or Signature()
    return call.respelt(f"tf.{new}", today, dict(zip(before.positional, today.positional, strict=False)))


for _old, _new in _FILES.items():
    spells(f"gfile.{_old}", name=f"tf.io.gfile.{_new}")(
        functools.partial(_file_function, f"gfile.{_old}", f"io.gfile.{_new}")
    )
