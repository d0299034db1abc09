"""Reaching into running code: private attributes, patches and stack frames. Imports no TensorFlow."""
