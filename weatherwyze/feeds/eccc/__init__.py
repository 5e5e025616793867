"""Environment and Climate Change Canada: city pages, alerts and GeoMet's models."""
