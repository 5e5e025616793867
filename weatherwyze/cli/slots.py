"""weatherwyze slots"""


def slots() -> None:
    """Find the next workable slots."""
