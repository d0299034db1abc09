"""Where things lived in Keras 2.2.4."""

import functools
import json
from dataclasses import dataclass
from importlib import resources


@dataclass(frozen=True)
class OldModule:
    homes: dict[str, str]  # each public function and class -> the module that defined it
    modules: dict[str, str]  # the modules it had imported, such as K -> keras.backend


@functools.cache
def keras_layout() -> dict[str, OldModule]:
    """Every module of Keras 2.2.4, as recorded by tests/data/legacy_api/record.py."""
    recorded = json.loads(resources.files(__package__).joinpath("keras_layout.json").read_text())
    return {
        path: OldModule(
            {name: home for home, names in entry["names"].items() for name in names.split()}, entry["modules"]
        )
        for path, entry in recorded.items()
    }


# TensorFlow's source modules that `keras.backend` imported, and scripts reach as `K.control_flow_ops`.
BACKEND_IMPORTS = {
    "control_flow_ops": "tensorflow.python.ops.control_flow_ops",
    "ctc": "tensorflow.python.ops.ctc_ops",
    "device_lib": "tensorflow.python.client.device_lib",
    "functional_ops": "tensorflow.python.ops.functional_ops",
    "moving_averages": "tensorflow.python.training.moving_averages",
    "tensor_array_ops": "tensorflow.python.ops.tensor_array_ops",
    "tf_ops": "tensorflow.python.framework.ops",
}

# Modules that are gone -> the module that has most of their names today.
MOVED_MODULES = {
    **{
        f"keras.layers.{name}": "keras.layers"
        for name in (
            "advanced_activations",
            "convolutional",
            "convolutional_recurrent",
            "core",
            "cudnn_recurrent",
            "embeddings",
            "local",
            "merge",
            "noise",
            "normalization",
            "pooling",
            "recurrent",
            "wrappers",
        )
    },
    **{
        f"keras.utils.{name}": "keras.utils"
        for name in (
            "conv_utils",
            "data_utils",
            "generic_utils",
            "io_utils",
            "layer_utils",
            "multi_gpu_utils",
            "np_utils",
            "training_utils",
            "vis_utils",
        )
    },
    **{f"keras.engine{name}": "keras.layers" for name in ("", ".base_layer", ".input_layer", ".topology")},
    **{f"keras.engine.{name}": "keras.models" for name in ("network", "saving", "sequential", "training")},
    "keras.applications.mobilenetv2": "keras.applications.mobilenet_v2",
    "keras.backend.common": "keras.backend",
    "keras.backend.tensorflow_backend": "keras.backend",
    "keras.objectives": "keras.losses",
}
