"""Which series and steps of one run are which of the other."""
