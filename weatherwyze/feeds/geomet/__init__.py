"""GeoMet: Environment Canada's weather models, read one value at a time."""
