"""Makes tf-keras's eager models behave as those of tf.keras 1.15 did."""
