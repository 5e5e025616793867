"""A Dynamics 365 tenant: its client, the sync, and write-back."""
