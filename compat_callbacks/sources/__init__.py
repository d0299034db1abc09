"""Reads the user's scripts and notebooks, for the commands that run them and those that rewrite them."""
