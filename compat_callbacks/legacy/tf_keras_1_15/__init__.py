"""`tf.keras` as TensorFlow 1.15 bundled it: tf-keras, adjusted in this process only."""
