"""Where the checks look."""

from weatherwyze.domain.question import Position

# Many offices and climates, so that on most days one of them forecasts thunder.
US = {
    "Detroit": Position(42.3314, -83.0458),
    "Anchorage": Position(61.2181, -149.9003),
    "Honolulu": Position(21.3069, -157.8583),
    "San Juan": Position(18.4153, -66.0594),
    "Guam": Position(13.4643, 144.7789),
    "Boston": Position(42.3467, -71.0972),
    "Denver": Position(39.7392, -104.9903),
    "Houston": Position(29.7604, -95.3698),
    "Miami": Position(25.7743, -80.2294),
    "Minneapolis": Position(44.9778, -93.265),
    "Oklahoma City": Position(35.4676, -97.5164),
    "Seattle": Position(47.6062, -122.3321),
}
# Each is named as ECCC names the town that is nearest to it.
CANADA = {
    "Montréal": Position(45.5088, -73.554),
    "Windsor": Position(42.3, -83.02),
    "Iqaluit": Position(63.7494, -68.5219),
}
FAR_FROM_ANY_TOWN = Position(52.3, -72.9)
BEYOND_HRDPS = Position(82.5, -62.35)
