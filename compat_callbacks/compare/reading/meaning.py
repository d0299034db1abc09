"""What a tag stands for, whichever dialect spelt it: the inverse of `summaries.dialects`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ...old_apis.defaults import METRIC_NAMES
from ...summaries import dialects
from ...summaries.decoding import Kind
from ...summaries.dialects import V1, V2, VALIDATION_PREFIX

# "plain" is a scalar without a prefix, or anything that no Keras callback names.
Role = Literal["plain", "epoch", "batch", "evaluation", "weight", "gradient", "activation", "embedding"]
LAYER_ROLES = ("weight", "gradient", "activation", "embedding")

# The scalar that the first release's `ab --keep` wrote for each layer, after the layer's name.
DISTANCE_MOVED = "distance_moved"

_FULL_METRIC_NAMES = {
    "acc": "accuracy",
    "ce": "crossentropy",
    "kl_divergence": "kullback_leibler_divergence",
    "log_cosh": "logcosh",
    "lr": "learning_rate",
    **{short: METRIC_NAMES[short] for short in ("kld", "mae", "mape", "mse", "msle")},
}
_SHORT_METRIC = re.compile(rf"(?:^|(?<=_))({'|'.join(_FULL_METRIC_NAMES)})(?=(_\d+)?$)", re.IGNORECASE)
_EVALUATION = re.compile(dialects.EVALUATION_TAG.format("(.+)"))
_VARIABLE_SUFFIX = dialects.clean_tag(":0")
_OLD_WEIGHT_IMAGE = re.compile(rf"(.+{_VARIABLE_SUFFIX})" + V1.image_suffix.format(r"(\d+)"))
_OLD_IMAGE = re.compile(rf"(.+){V2.image_suffix}(?:/(\d+))?")
_ACTIVATION = re.compile(rf"(.+?)((?:_call\d+)?{dialects.ACTIVATION_SUFFIX}(?:_\d+)?)")
# Scopes that one Keras puts in a variable's name and another does not.
_OPTIONAL_SCOPE = re.compile(r"(sequential|model|functional|\w*(lstm|gru|rnn)_cell)(_\d+)?")

# What a script chooses or counts, as opposed to what training gives.
_SETTING = re.compile(
    r"(.*[/_ -])?(lr|learning[_ -]?rate|momentum|weight_decay|keep_prob(ability)?|dropout(_rate)?|epsilon"
    r"|batch_size|steps_per_second|global_step(/sec)?)([/_]\w*\d)?|epochs?|steps?|iterations?|batch|size",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Meaning:
    """`path` is a metric's name, or the layers down to a weight or output. `detail` is what follows it."""

    kind: Kind
    role: Role
    path: tuple[str, ...]
    validation: bool = False
    detail: str = ""

    @property
    def family(self) -> tuple[Kind, str, bool, str]:
        """All that two series must share, besides their paths, to be the same thing."""
        # Keras 2.2.4 and hand-written code put no prefix or suffix on an epoch's scalar or on a weight.
        role = "plain" if self.role in ("epoch", "weight") else self.role
        return self.kind, role, self.validation, self.detail

    @property
    def is_setting(self) -> bool:
        return self.kind == "scalar" and bool(_SETTING.fullmatch("/".join(self.path)))

    @property
    def is_written_by_any_dialect(self) -> bool:
        """Whether batches, rates and evaluations are logged depends on the callback and on its Keras."""
        return self.kind == "scalar" and self.role in ("epoch", "plain") and not self.is_setting

    @property
    def is_training_loss(self) -> bool:
        return self.path == ("loss",) and not self.validation and self.role != "evaluation"

    @property
    def layers(self) -> tuple[str, ...]:
        if self.role not in LAYER_ROLES:
            return ()
        return self.path[:-1] if self.role in ("weight", "gradient") else self.path

    @property
    def label(self) -> str:
        name = (VALIDATION_PREFIX if self.validation else "") + "/".join(self.path) + self.detail
        if self.role == "batch":
            return V1.batch_tag(name)
        return dialects.EVALUATION_TAG.format(name) if self.role == "evaluation" else name


def meaning_of(
    tag: str,
    kind: Kind,
    *,
    is_tensor: bool = False,
    in_validation_run: bool = False,
    image_index: int = 0,
    run_tags: Collection[str] = (),
) -> Meaning:
    """`run_tags` are the run's other tags, which tell `batch_loss` from a user's own `batch_size`."""
    if kind == "scalar":
        return _scalar(tag, in_validation_run, run_tags)
    if kind == "histogram":
        return _histogram(tag, in_validation_run)
    if kind == "image":
        return _image(tag, is_tensor, in_validation_run, image_index)
    if kind == "projector" and tag.endswith(dialects.EMBEDDING_SUFFIX):
        layer = tag.removesuffix(dialects.EMBEDDING_SUFFIX)
        return Meaning(kind, "embedding", _path(layer), detail=dialects.EMBEDDING_SUFFIX)
    return Meaning(kind, "plain", (tag,), in_validation_run and kind != "graph")


def full_metric_name(name: str) -> str:
    return _SHORT_METRIC.sub(lambda match: _FULL_METRIC_NAMES[match[1].lower()], name)


def _scalar(tag: str, validation: bool, run_tags: Collection[str]) -> Meaning:
    role: Role = "plain"
    key, batch_key = tag, tag.removeprefix(V1.batch_prefix)
    if tag.endswith(f"/{DISTANCE_MOVED}"):
        return Meaning("scalar", "weight", tuple(tag.split("/")))
    if evaluation := _EVALUATION.fullmatch(tag):
        return Meaning("scalar", "evaluation", (full_metric_name(evaluation[1]),))
    if tag.startswith(V1.epoch_prefix):
        role, key = "epoch", tag.removeprefix(V1.epoch_prefix)
    elif batch_key != tag and _is_batch_metric(batch_key, run_tags):
        role, key = "batch", batch_key
    if key.startswith(VALIDATION_PREFIX) and not validation:
        key, validation = key.removeprefix(VALIDATION_PREFIX), True
    return Meaning("scalar", role, (full_metric_name(key),), validation)


def _is_batch_metric(key: str, run_tags: Collection[str]) -> bool:
    if key == "loss" or V1.epoch_prefix + key in run_tags:
        return True
    in_first_epoch = V1.batch_tag("loss") in run_tags and V1.epoch_prefix + "loss" not in run_tags
    return in_first_epoch and key not in dialects.BOOKKEEPING_KEYS


def _histogram(tag: str, validation: bool) -> Meaning:
    name = tag.removesuffix(V2.histogram_suffix)
    if name.endswith(dialects.GRADIENT_SUFFIX):
        path = _weight_path(name.removesuffix(dialects.GRADIENT_SUFFIX))
        return Meaning("histogram", "gradient", path, validation, dialects.GRADIENT_SUFFIX)
    is_variable = "/" in name and name.endswith(_VARIABLE_SUFFIX)
    activation = _ACTIVATION.fullmatch(name)
    # `inner/lstm_out_0` is a first output, not a variable called `lstm_out`.
    if activation:
        return Meaning("histogram", "activation", _path(activation[1]), validation, activation[2])
    if is_variable or name != tag:
        return Meaning("histogram", "weight", _weight_path(name), validation)
    return Meaning("histogram", "plain", tuple(dialects.clean_tag(name).split("/")), validation)


def _image(tag: str, is_tensor: bool, validation: bool, index: int) -> Meaning:
    name, is_weight = tag, False
    if is_tensor:
        name, is_weight = tag.removesuffix(V2.image_suffix), tag.endswith(V2.image_suffix)
    elif match := _OLD_WEIGHT_IMAGE.fullmatch(tag) or _OLD_IMAGE.fullmatch(tag):
        name, index, is_weight = match[1], int(match[2] or 0), match[1].endswith(_VARIABLE_SUFFIX)
    path = _weight_path(name) if is_weight else (name,)
    return Meaning(
        "image", "weight" if is_weight else "plain", path, validation, f"{V2.image_suffix}/{index}"
    )


def _weight_path(name: str) -> tuple[str, ...]:
    *layers, weight = _path(name)
    weight = re.sub(f"({_VARIABLE_SUFFIX})+$", "", weight)
    # Keras 3 calls a depthwise convolution's only kernel "kernel".
    is_depthwise = weight == "kernel" and bool(layers) and layers[-1].startswith("depthwise_conv")
    return (*layers, "depthwise_kernel" if is_depthwise else weight)


def _path(name: str) -> tuple[str, ...]:
    *scopes, last = dialects.clean_tag(name).split("/")
    kept = [scope for scope in scopes if not _OPTIONAL_SCOPE.fullmatch(scope)]
    return (*kept, re.sub(r"^input_layer(?=(_\d+)?$)", "input", last))
