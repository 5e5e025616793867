"""WeatherWyze: does the weather allow the crew to go?"""

__version__ = "0.3.0"
