"""Runs the old and the new model on the same inputs. The old one runs in a process of its own."""
