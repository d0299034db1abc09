"""TensorFlow 1.15 outside Keras: its names, its modes, `tf.contrib` and the tutorials."""
