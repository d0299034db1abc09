"""`tf.contrib`: today's successors, then the Python files of TensorFlow 1.15."""
