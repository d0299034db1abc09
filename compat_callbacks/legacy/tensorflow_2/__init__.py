"""For scripts of TensorFlow 2.0 to 2.15: its own names, with Keras 2 as `tf.keras` and as `keras`."""
