"""`convert`: brings old models, checkpoints and logs along."""
