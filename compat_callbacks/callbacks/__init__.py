"""What to log and when, written once for every runtime."""
