"""Scripts that regenerate the files in geo/data. They need the `geodata` extra."""
