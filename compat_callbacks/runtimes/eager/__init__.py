"""The two eager runtimes: tf-keras and Keras 3."""
