"""A writes its weights before each step. B compares its own with them, and then takes them."""
