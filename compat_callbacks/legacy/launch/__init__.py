"""Starts an old script, and sees to its imports, its children and its errors."""
