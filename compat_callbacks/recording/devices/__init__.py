"""What lets a script for a GPU run on a CPU, and what makes a GPU compute as a CPU does."""
