"""The process around an old script: its imports, its children and its errors. Loads no TensorFlow."""
