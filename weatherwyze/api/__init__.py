"""The REST API. Thin: it calls `app`."""
