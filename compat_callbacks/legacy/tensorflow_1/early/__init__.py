"""What the releases before 1.5 did otherwise than 1.15, for scripts that are dated so."""
