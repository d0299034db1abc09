"""Watches what leaves a script: the values that TensorFlow gives it, and what it prints."""
