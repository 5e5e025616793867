"""Calls a crew about its weather, and keeps on until a named person answers for a Stop."""
