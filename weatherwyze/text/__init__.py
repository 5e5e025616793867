"""Turns a verdict into sentences, in English and French."""
