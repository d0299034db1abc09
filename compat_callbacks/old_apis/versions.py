"""The old releases that `run` stands in for."""

TENSORFLOW_VERSION = "1.15.5"
TF_KERAS_VERSION = "2.2.4-tf"
KERAS_VERSION = "2.2.4"

# What the real TensorFlow 1.15 is built with. Its neighbours are from before they dropped old names.
ORIGINAL_PYTHON = "3.7"
ORIGINAL_PACKAGES = (
    f"tensorflow=={TENSORFLOW_VERSION}",
    "h5py==2.10.0",
    "keras-applications==1.0.8",
    "keras-preprocessing==1.1.2",
    "numpy==1.18.5",
    "pandas==0.25.3",
    "pillow==6.2.2",
    "protobuf==3.20.3",
    "pyyaml==5.4.1",
    "scikit-learn==0.21.3",
    "scipy==1.2.3",
)
