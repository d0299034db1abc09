"""The names and arguments of Keras."""
