"""The old releases that `run` stands in for."""

TENSORFLOW_VERSION = "1.15.5"
TF_KERAS_VERSION = "2.2.4-tf"
KERAS_VERSION = "2.2.4"
# Those that `--tensorflow` takes, each with its last patch.
TENSORFLOW_RELEASES = (
    "0.12.1",
    *("1.0.1", "1.1.0", "1.2.1", "1.3.0", "1.4.1", "1.5.1", "1.6.0", "1.7.1", "1.8.0", "1.9.0", "1.10.1"),
    *("1.11.0", "1.12.3", "1.13.2", "1.14.0", "1.15.5", "2.0.4", "2.1.4", "2.2.3", "2.3.4", "2.4.4", "2.5.3"),
    *("2.6.5", "2.7.4", "2.8.4", "2.9.3", "2.10.1", "2.11.1", "2.12.1", "2.13.1", "2.14.1", "2.15.1"),
)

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

# The same for Python 2: the last release of each that ran there.
PYTHON_2, PYTHON_2_TENSORFLOW = "2.7", "1.15.0"
PYTHON_2_PACKAGES = (
    f"tensorflow=={PYTHON_2_TENSORFLOW}",
    "h5py==2.10.0",
    "keras-applications==1.0.8",
    "keras-preprocessing==1.1.2",
    "numpy==1.16.6",
    "pandas==0.24.2",
    "pillow==6.2.2",
    "protobuf==3.17.3",
    "pyyaml==5.4.1",
    "scikit-learn==0.20.4",
    "scipy==1.2.3",
)


def original_name(python: int) -> str:
    return (
        f"TensorFlow {PYTHON_2_TENSORFLOW} on Python {PYTHON_2}"
        if python == 2
        else f"TensorFlow {TENSORFLOW_VERSION}"
    )
