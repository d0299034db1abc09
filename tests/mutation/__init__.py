"""Measures `ab` by mutation: `python -m tests.mutation --help`."""
