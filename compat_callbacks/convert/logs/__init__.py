"""Log folders: from the v1 and Keras 2.2.4 dialects to v2."""
