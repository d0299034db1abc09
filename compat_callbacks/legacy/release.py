"""The behaviours of the TensorFlow that the script was written for."""

from ..old_apis.behaviours import Behaviour
from . import settings


def had(behaviour: Behaviour) -> bool:
    """Whether it, or its tf.keras, had this. Standalone Keras is the real one, and needs no such help."""
    version = settings.current.tensorflow
    return version in behaviour.tensorflow or version in behaviour.tf_keras
