"""Reads saved files as arrays, models, tables, text or trees of values. It never runs a file's code."""
