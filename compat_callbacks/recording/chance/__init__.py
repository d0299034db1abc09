"""Gives both sides the same random numbers, so that what they make of them can be compared."""
