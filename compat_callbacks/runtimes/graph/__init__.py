"""tf-keras in graph mode."""
