"""What TensorFlow's fused batch normalization did until 2.11."""

# It used no smaller one, whatever it was given.
LEAST_FUSED_EPSILON = 1.001e-5
