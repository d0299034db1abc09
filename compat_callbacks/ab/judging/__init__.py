"""From the two sides' journals to a verdict and its cause."""
