"""How the comparison of two files ends, if not in a match."""


class DiffersError(Exception):
    """The message says how."""


class NotComparedError(Exception):
    """The message says why."""
