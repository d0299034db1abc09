"""The TensorBoard callback, in each dialect."""
