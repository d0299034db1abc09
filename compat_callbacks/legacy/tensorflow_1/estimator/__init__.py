"""`tf.estimator`, from its last release."""
