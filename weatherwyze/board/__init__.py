"""What a dispatcher sees: the list of bookings, one booking's briefing, the map and the quick check."""
