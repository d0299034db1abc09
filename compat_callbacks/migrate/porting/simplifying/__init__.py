"""Rewrites of the old text that change nothing that it does, and leave a form that can be ported."""
