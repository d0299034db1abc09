"""Finds, for each value that TensorFlow gave A, the same value in B."""
