"""Models of `Session` scripts: `Saver` checkpoints and frozen graphs."""
