"""TensorFlow 1: its names, its graphs and its sessions."""
