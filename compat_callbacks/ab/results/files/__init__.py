"""Judges the files that the scripts wrote, by their content and across formats."""
