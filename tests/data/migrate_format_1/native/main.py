from keras.layers import Activation  # Keras 3
import kept

gates = Activation(kept.hard_sigmoid)
