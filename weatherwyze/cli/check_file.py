"""weatherwyze check-file"""


def check_file() -> None:
    """Check every row of a spreadsheet."""
