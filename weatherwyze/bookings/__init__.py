"""Bookings and work orders: their tables, their edits and their last verdicts."""
