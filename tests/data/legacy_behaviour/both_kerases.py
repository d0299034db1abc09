"""tf.keras beside standalone Keras."""
import harness
import keras
from tensorflow.keras import backend as K
from tensorflow.keras import layers


def case_beside_standalone_keras():
    return [layers.Dense(1).name, keras.layers.Dense(1).name, layers.Dense(1).name, keras.layers.Dense(1).name]


harness.main(globals(), K.clear_session)
