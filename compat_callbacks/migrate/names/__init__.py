"""One name for each object of Keras and TensorFlow, however a script spells it."""
