"""Findings, the edits that they describe, and carrying those out."""
