"""Runs a user's code for our own purposes, in a scratch view that keeps its writes from the real files."""
