"""Contact with the real services. Run with `make live`; see docs/live-checks.md."""
