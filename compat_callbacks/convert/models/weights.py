"""Ties each new variable to the saved arrays that it comes from."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import h5py
import numpy as np

from ...errors import BadInputError
from ...internals.shapes import Variable
from ...kept.saving.weights import matrix_from_cudnn
from .building import MODELS
from .files import OldModel
from .keras_1 import SPLIT_GATES
from .layers import IS_KEPT, Part

_Conversion = Callable[[list[np.ndarray]], np.ndarray]
# Keras 1 saved each gate's kernel, recurrent kernel and bias together, and an LSTM's gates as i, c, f, o.
_SPLIT_GATE_ORDER = {"GRU": (0, 1, 2), "LSTM": (0, 2, 1, 3), "ConvLSTM2D": (0, 2, 1, 3)}
_CUDNN_GATES = {"CuDNNGRU": 3, "CuDNNLSTM": 4}
_CONVOLUTIONS = ("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "ConvLSTM2D")


@dataclass(eq=False)
class Source:
    """One saved array. `part` is the outermost layer that has it."""

    is_trainable: bool
    part: Part | None = None
    dataset: h5py.Dataset = None


@dataclass(frozen=True)
class Binding:
    variable: Variable
    sources: list[Source]
    conversion: _Conversion
    # For an optimizer's slots, which mostly have the weight's layout.
    slot_conversion: _Conversion
    # For arrays that the old Keras holds after loading, when it has dealt with CuDNN and Theano itself.
    loaded_conversion: _Conversion
    label: str


class Weights:
    def __init__(self, model: Part, old: OldModel) -> None:
        """Call it while all layers are trainable, so that their variables tell which were so by nature."""
        self._old = old
        self.bindings: list[Binding] = []
        self.sources: list[Source] = []
        layers = [(part, sources) for part in model.children if (sources := self._sources(part))]
        if len(layers) != len(old.weights):
            raise BadInputError(
                f"The model has {len(layers)} layers with weights, and {old.weights_file.name} has "
                f"{len(old.weights)}."
            )
        for (part, sources), datasets in zip(layers, old.weights, strict=True):
            if len(sources) != len(datasets):
                raise BadInputError(
                    f"The layer {part.layer.name!r} has {len(sources)} weights, and {old.weights_file.name} "
                    f"has {len(datasets)} for it."
                )
            for source, dataset in zip(sources, datasets, strict=True):
                source.part, source.dataset = part, dataset
            self.sources += sources

    def load(self) -> None:
        """One array at a time, to keep the memory near the model's size."""
        for binding in self.bindings:
            datasets = [source.dataset for source in binding.sources]
            binding.variable.assign(_converted(datasets, binding.conversion, binding.variable))

    def slots(self, saved: Mapping[Source, h5py.Dataset]) -> Iterator[tuple[Variable, np.ndarray]]:
        """The values of one of an optimizer's slots, for each variable that has it."""
        for binding in self.bindings:
            if binding.sources[0] in saved:
                datasets = [saved[source] for source in binding.sources]
                yield binding.variable, _converted(datasets, binding.slot_conversion, binding.variable)

    def variables(self) -> dict[Source, Variable]:
        return {source: binding.variable for binding in self.bindings for source in binding.sources}

    def labels(self) -> list[str]:
        return [binding.label for binding in self.bindings]

    def in_new_layout(self, loaded: Sequence[np.ndarray]) -> list[np.ndarray]:
        """An array for each binding, from one for each saved weight."""
        arrays = dict(zip(self.sources, loaded, strict=True))
        return [each.loaded_conversion([arrays[source] for source in each.sources]) for each in self.bindings]

    def _sources(self, part: Part) -> list[Source]:
        name, layer = part.spec["class_name"], part.layer
        if name == "Bidirectional" and part.children:
            inner = part.children[0].spec
            sides = [Part(inner, side, []) for side in (layer.forward_layer, layer.backward_layer)]
            sources = [source for side in sides for source in self._own_sources(side)]
        elif name in (*MODELS, "TimeDistributed") and part.children:
            sources = [source for child in part.children for source in self._sources(child)]
        else:
            sources = self._own_sources(part)
        sources.sort(key=lambda source: not source.is_trainable)
        for source in sources:
            source.is_trainable &= part.spec["config"].get("trainable", True)
        return sources

    def _own_sources(self, part: Part) -> list[Source]:
        name = part.spec["class_name"]
        variables = [] if hasattr(part.layer, "get_vocabulary") else part.layer.weights
        gates = _SPLIT_GATE_ORDER[name] if part.spec.get(SPLIT_GATES) else (0,)
        sources = [Source(variable.trainable) for _ in gates for variable in variables]
        for place, variable in enumerate(variables):
            joined = functools.partial(self._joined, part, len(variable.shape))
            conversion = slot_conversion = functools.partial(joined, self._old.is_from_theano)
            if name in _CUDNN_GATES and not part.spec.get(IS_KEPT):
                conversion = functools.partial(_from_cudnn, _CUDNN_GATES[name], place, np.sum)
                slot_conversion = functools.partial(_from_cudnn, _CUDNN_GATES[name], place, np.mean)
            own = [sources[gate * len(variables) + place] for gate in gates]
            label = f"{part.layer.name}/{variable.name.rpartition('/')[2].partition(':')[0]}"
            self.bindings.append(
                Binding(variable, own, conversion, slot_conversion, functools.partial(joined, False), label)
            )
        return sources

    def _joined(self, part: Part, rank: int, flips: bool, arrays: list[np.ndarray]) -> np.ndarray:
        if part.spec["class_name"] in _CONVOLUTIONS and rank > 1:
            arrays = [self._kernel(part, array, flips) for array in arrays]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=-1)

    def _kernel(self, part: Part, kernel: np.ndarray, flips: bool) -> np.ndarray:
        name = part.spec["class_name"]
        if self._old.version < (2,):
            if name == "Conv1D":
                kernel = kernel[:, 0]
            elif part.layer.data_format == "channels_first":
                kernel = np.moveaxis(kernel, (0, 1), (-1, -2))
            if name == "Conv2DTranspose":
                kernel = kernel.swapaxes(-1, -2)
        # Theano convolves where TensorFlow correlates.
        return np.flip(kernel, tuple(range(kernel.ndim - 2))) if flips else kernel


def _from_cudnn(
    gates: int, place: int, join_biases: Callable[..., np.ndarray], arrays: list[np.ndarray]
) -> np.ndarray:
    """CuDNN has biases for both the input and the state."""
    (array,) = arrays
    if place == 2:
        return array.reshape(2, -1) if gates == 3 else join_biases(array.reshape(2, -1), axis=0)
    return matrix_from_cudnn(array, gates)


def _converted(datasets: Sequence[h5py.Dataset], conversion: _Conversion, variable: Variable) -> np.ndarray:
    shape = tuple(variable.shape)
    mismatch = f"The saved {datasets[0].name} has the shape {datasets[0].shape}, where the model has {shape}."
    # Before reading: a small file can declare a huge array.
    if sum(dataset.size for dataset in datasets) > 2 * np.prod(shape):
        raise BadInputError(mismatch)
    try:
        array = conversion([dataset[()] for dataset in datasets])
    except (ValueError, IndexError) as error:
        raise BadInputError(mismatch) from error
    if np.shape(array) != shape:
        raise BadInputError(mismatch)
    return array


def freeze(part: Part) -> None:
    if not part.spec["config"].get("trainable", True):
        part.layer.trainable = False
    for child in part.children:
        freeze(child)
