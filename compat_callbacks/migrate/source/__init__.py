"""The user's files, and what their text shows."""
