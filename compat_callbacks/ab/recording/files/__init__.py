"""Keeps what a script writes away from the user's files."""
