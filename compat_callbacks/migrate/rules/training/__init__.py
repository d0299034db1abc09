"""What `compile` and `fit` are given."""
