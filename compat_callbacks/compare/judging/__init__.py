"""Whether matched series agree."""
