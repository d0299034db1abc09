"""The catalogue: all that the commands and the guide know of the old APIs. It imports no TensorFlow."""
