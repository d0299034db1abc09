"""Callbacks, the stock ones and those of the script."""
