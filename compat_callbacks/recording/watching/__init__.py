"""Finds the weights, the training steps and the results, in each way of running TensorFlow."""
