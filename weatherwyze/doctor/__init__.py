"""Tries each part of a set-up, and says what to change. It only reads, so it can run beside the service."""
