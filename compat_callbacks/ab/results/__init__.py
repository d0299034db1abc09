"""Judges what leaves the scripts: values, prints, files and the ending."""
