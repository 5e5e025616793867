"""Installs WeatherWyze in a tenant, through the Web API."""
