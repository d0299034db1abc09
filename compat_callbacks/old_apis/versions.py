"""The old releases that `run` stands in for."""

TENSORFLOW_VERSION = "1.15.5"
TF_KERAS_VERSION = "2.2.4-tf"
KERAS_VERSION = "2.2.4"
