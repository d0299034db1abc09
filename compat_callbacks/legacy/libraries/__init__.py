"""What old scripts relied on in Python and in TensorFlow's neighbours."""
