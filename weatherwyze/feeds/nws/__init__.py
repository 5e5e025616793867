"""The US National Weather Service: api.weather.gov."""
