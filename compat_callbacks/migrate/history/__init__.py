"""What `migrate` keeps with a project: the old text, what is still unproved, and the way back."""
