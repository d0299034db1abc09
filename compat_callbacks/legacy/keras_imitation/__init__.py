"""Standalone Keras 2.2.4, as subclasses of tf-keras, so that one script can use it beside `tf.keras`."""
