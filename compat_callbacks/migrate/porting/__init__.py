"""Ports `Session` code to TensorFlow 2."""
