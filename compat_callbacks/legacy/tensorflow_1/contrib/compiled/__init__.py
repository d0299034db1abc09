"""The ops that `tf.contrib` compiled, written in TensorFlow ops under the names of their wrappers."""
