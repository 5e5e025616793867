"""The use cases, and the wiring that they share."""
