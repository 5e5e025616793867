"""The one way to a verdict, for a one-off question or a stored booking; and slots."""
