"""Reads Python 2, and translates it: `syntax` makes it parse, and `translation` keeps its meaning."""
