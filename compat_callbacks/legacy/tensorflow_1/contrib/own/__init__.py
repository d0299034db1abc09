"""Parts of `tf.contrib` that we wrote. They need no download."""
