"""Reads, checks and writes policy files. The shipped policy is in `shipped/`."""
