"""Facts from a brief run of the old script, and the proof that the new one trains alike."""
