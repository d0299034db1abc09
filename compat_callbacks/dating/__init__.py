"""The one answer to "what was this written for?", which every command asks."""
