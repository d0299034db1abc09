"""Reads an old model's description and finds its weights, whichever way it was saved."""

import contextlib
import dataclasses
import functools
import itertools
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import yaml

from ...errors import BadInputError
from ...internals.old_yaml import parse_yaml
from ...old_apis.behaviours import Behaviour
from ..kinds import model_format
from ..request import Request, first_line
from .keras_2 import containers, descriptions
from .pickles import unpickle_to_hdf5

# A layer as Keras saved it: its `class_name`, its `config` and, inside a graph, its `inbound_nodes`.
Spec = dict[str, Any]
_MOST_PIECES = 3_000_000
_OF_DAMAGE = (
    *(OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError),
    *(yaml.YAMLError, zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True)
class OldModel:
    spec: Spec
    version: tuple[int, ...]
    is_tf_keras: bool
    is_from_theano: bool
    training: dict[str, Any] | None
    weights_file: Path
    # For each layer that has any, in the model's order.
    weights: list[list[h5py.Dataset]]
    # The old variables' names, for all layers in a row.
    weight_names: list[str]
    optimizer_weights: list[h5py.Dataset]
    # A `.keras` file or a SavedModel, whose weights only Keras 2 can find. They are not read yet.
    is_packed: bool = False
    # The arguments of `set_vocabulary`, by the layer's name.
    vocabularies: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)

    @property
    def sorts_trained_weights(self) -> bool:
        """Whether the optimizer's slots are in the order of their weights' names."""
        return self.version < (2, 0, 6)

    @property
    def is_early_tf_keras(self) -> bool:
        """Before TensorFlow 1.14, whose optimizers were the first to call their rate `learning_rate`."""
        optimizer = self.training["optimizer_config"]["config"] if self.training else {}
        return self.is_tf_keras and (self.version < (2, 2, 4) or "lr" in optimizer)

    @property
    def is_from_tensorflow_2(self) -> bool:
        """2.0 and 2.1 gave the version that 1.15 gave, but their initializers have no type."""
        is_untyped = set(self._typed_initializers) == {False}
        is_late = self.version >= (2, 3) or (self.version == (2, 2, 4) and is_untyped)
        return self.is_packed or (self.is_tf_keras and is_late)

    @functools.cached_property
    def _typed_initializers(self) -> list[bool]:
        usual = [spec for spec in specs_in(self.spec) if spec["class_name"] in ("Zeros", "GlorotUniform")]
        return ["dtype" in spec["config"] for spec in usual]

    @property
    def had_behaviour_of_tensorflow_1(self) -> bool:
        """Also true of a later file that was saved under `run`, or after `disable_v2_behavior`."""
        return not self.is_from_tensorflow_2 or any(self._typed_initializers)

    @functools.cached_property
    def tensorflow(self) -> str:
        """The release that saved it, as far as the file says, and at most the last with Keras 2."""
        if not self.is_from_tensorflow_2:
            return "1.15"
        is_before_2_4 = any(spec["class_name"] == "TensorFlowOpLayer" for spec in specs_in(self.spec))
        early = {2: 1, 3: 2, 4: 3 if is_before_2_4 else 4}
        return f"2.{early.get(self.version[1], min(self.version[1], 15))}"

    def had(self, behaviour: Behaviour) -> bool:
        """Of a file of tf.keras."""
        return self.tensorflow in behaviour.tf_keras

    @property
    def floatx(self) -> str:
        found = (
            dataset.dtype.name for layer in self.weights for dataset in layer if dataset.dtype.kind == "f"
        )
        return next(found, "float32")


def specs_in(value: Any) -> Iterator[Spec]:
    """Every description of an object in `value`, outer ones first."""
    if isinstance(value, dict) and isinstance(value.get("class_name"), str) and "config" in value:
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from specs_in(part)


@contextlib.contextmanager
def open_model(request: Request, scratch: Path) -> Iterator[OldModel]:
    form, path, spec = model_format(request.old), request.old, None
    if form in ("archive", "saved_model"):
        with reading(path):
            read = containers.facts_of_archive if form == "archive" else containers.facts_of_saved_model
            model = _packed_model(request, read(path))
        yield model
        return
    if form == "pickle":
        if not request.trust:
            raise BadInputError(
                f"{path} is a pickle, and reading one runs its code. If you trust it, add --trust."
            )
        path = unpickle_to_hdf5(path, scratch / "unpickled.h5")
    elif form != "hdf5":
        with reading(path):
            text = path.read_text(encoding="utf-8-sig")
            spec = json.loads(text) if form == "json" else _without_aliases(parse_yaml(text))
        _require_model(spec, path)
        if not request.weights:
            raise BadInputError(f"{path} describes a model without its weights. Name them with --weights.")
    with contextlib.ExitStack() as files:
        with reading(path):
            whole = None if spec else files.enter_context(h5py.File(path, "r"))
        with reading(request.weights or path):
            weights = files.enter_context(h5py.File(request.weights, "r")) if request.weights else whole
            model = _model(request, spec, whole, weights)
        yield model


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadInputError, FileNotFoundError, PermissionError):
        raise
    except _OF_DAMAGE as error:
        raise BadInputError(f"{path} is cut off, damaged or no Keras file ({first_line(error)}).") from error


def _without_aliases(document: Any) -> Any:
    """A few lines of YAML aliases can stand for gigabytes."""
    pieces = list(itertools.islice(json.JSONEncoder().iterencode(document), _MOST_PIECES + 1))
    if len(pieces) > _MOST_PIECES:
        raise ValueError(f"it has more than {_MOST_PIECES:,} parts")
    return json.loads("".join(pieces))


def _require_model(spec: Any, path: Path) -> None:
    if next(specs_in(spec), None) is not spec or spec is None:
        raise BadInputError(f"{path} does not describe a Keras model: it has no `class_name` and `config`.")


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _model(request: Request, spec: Spec | None, whole: h5py.File | None, weights: h5py.File) -> OldModel:
    facts = {**(spec or {}), **(whole.attrs if whole else {})}
    if spec is None:
        if "model_config" not in facts:
            holds = "only weights" if "layer_names" in facts else "no Keras model"
            raise BadInputError(
                f"{request.old} holds {holds}. Give the model's JSON or YAML as OLD, and its weights with "
                "--weights; or build the model in code and call `load_weights`."
            )
        spec = json.loads(_text(facts["model_config"]))
        _require_model(spec, request.old)
    written_by = _text(facts.get("keras_version") or weights.attrs.get("keras_version") or "1.2.2")
    version, group = _version(request, written_by), _layers_group(weights)
    arrays = weights_in(weights, None if request.weights else whole)
    # Keras 1 recorded no back end, but only TensorFlow numbers a variable's name.
    is_numbered = all(":" in dataset.name for datasets in arrays["weights"] for dataset in datasets)
    backend = _text(group.attrs.get("backend", "tensorflow" if is_numbered or version >= (2,) else "theano"))
    model = OldModel(
        spec={"class_name": spec["class_name"], "config": spec["config"]},
        version=version,
        is_tf_keras="tf" in written_by or version >= (2, 4),
        is_from_theano=backend == "theano",
        training=json.loads(_text(facts["training_config"])) if "training_config" in facts else None,
        **arrays,
    )
    if model.is_from_tensorflow_2:
        return dataclasses.replace(
            model, spec=descriptions.plain(model.spec), training=descriptions.plain(model.training)
        )
    return model


def _packed_model(request: Request, facts: dict[str, Any]) -> OldModel:
    version = _version(request, facts.get("keras_version", "2.4.0"))
    if request.weights:
        raise BadInputError(f"{request.old} has its weights inside, and takes no --weights.")
    _require_model(facts["model_config"], request.old)
    return OldModel(
        spec=descriptions.plain(facts["model_config"]),
        version=version,
        is_tf_keras=True,
        is_from_theano=False,
        training=descriptions.plain(facts.get("training_config")),
        weights_file=request.old.absolute(),
        weights=[],
        weight_names=[],
        optimizer_weights=[],
        is_packed=True,
    )


def _version(request: Request, written_by: str) -> tuple[int, ...]:
    version = tuple(int(number) for number in re.findall(r"\d+", written_by)[:3])
    if version >= (3,):
        raise BadInputError(f"{request.old} was saved by Keras {written_by}, and needs no converting.")
    return version


def _layers_group(file: h5py.File) -> h5py.Group:
    return file if "layer_names" in file.attrs else member(file, "model_weights")


def weights_in(file: h5py.File, with_state: h5py.File | None) -> dict[str, Any]:
    """The fields of `OldModel` that hold arrays."""
    group = _layers_group(file)
    layers = [member(group, name) for name in _names(group, "layer_names")]
    has_state = with_state and "optimizer_weights" in with_state
    return {
        "weights_file": Path(file.filename).absolute(),
        "weights": [datasets for datasets in map(_datasets, layers) if datasets],
        "weight_names": [name for layer in layers for name in _names(layer, "weight_names")],
        "optimizer_weights": _datasets(member(with_state, "optimizer_weights")) if has_state else [],
    }


def _names(group: h5py.Group, key: str) -> list[str]:
    """A long list is split over numbered attributes."""
    numbered = itertools.takewhile(group.attrs.__contains__, (f"{key}{n}" for n in itertools.count()))
    return [_text(name) for part in ([key] if key in group.attrs else numbered) for name in group.attrs[part]]


def member(group: h5py.Group, name: str) -> Any:
    """HDF5 can point at any other file of this machine, whose bytes would then end up in NEW."""
    for step in filter(None, name.split("/")):
        if not isinstance(group.get(step, getlink=True), h5py.HardLink):
            raise KeyError(f"{name} is missing, or is a link")
        group = group[step]
    if isinstance(group, h5py.Dataset) and (group.external or group.is_virtual):
        raise KeyError(f"{name} is stored in another file")
    return group


def _datasets(group: h5py.Group) -> list[h5py.Dataset]:
    return [member(group, name) for name in _names(group, "weight_names")]
