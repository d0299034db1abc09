"""Backups and checkpoints."""
