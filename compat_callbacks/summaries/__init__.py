"""Event files and what goes in them. Nothing here knows Keras."""
