"""`run`: old scripts, unmodified."""
