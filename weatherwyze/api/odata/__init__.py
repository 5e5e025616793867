"""Bookings and work orders, as Dataverse spells them."""
