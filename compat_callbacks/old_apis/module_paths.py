"""Where things lived in Keras 2.2.4."""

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
