"""Turns the program as it was read into a plan: lines of new code, and the steps that they make."""
