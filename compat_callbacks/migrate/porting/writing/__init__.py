"""Gives everything in the plan its name, and writes the text."""
