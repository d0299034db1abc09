"""Keras models: from an old file, through a description of its layers, to a new model."""
