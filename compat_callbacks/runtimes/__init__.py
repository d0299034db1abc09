"""How to get values out of each Keras runtime."""
