"""The real standalone Keras, from the cache, on `run`'s `tensorflow`."""
