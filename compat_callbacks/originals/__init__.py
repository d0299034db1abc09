"""The old releases themselves, fetched once into a user cache."""
