"""From event files to runs, with their epochs and batches."""
