"""Changing the policy in force: what a change would do to the bookings, and signing it."""
