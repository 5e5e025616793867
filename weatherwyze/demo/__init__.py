"""Invented weather, served in the real services' shapes.

Nothing here imports the rest of WeatherWyze, so that it stays an independent witness in tests.
"""
