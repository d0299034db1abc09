"""Presents a comparison: in the terminal, and as a web page."""
