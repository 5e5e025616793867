"""The dispatcher's pages. Thin: they call `app`."""
