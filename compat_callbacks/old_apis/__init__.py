"""Plain data about the old APIs, shared by `run`, `check` and `migrate`. Nothing here imports TensorFlow."""
