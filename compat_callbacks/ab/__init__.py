"""`ab`: runs two sides of a migration with chance taken out, and compares them."""
