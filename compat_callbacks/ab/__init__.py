"""`ab`: trains two sides of a migration in lockstep, and judges whether they are the same training."""
