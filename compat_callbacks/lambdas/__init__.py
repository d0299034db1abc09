"""Recovers what a saved `Lambda` layer computes, from another Python's bytecode and without running it.

The result is a formula: the text of a Python function, in a small language that `formulas.py` interprets.
"""
