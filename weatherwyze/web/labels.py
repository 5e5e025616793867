"""The pages' words that are chosen by a value. The rest are in the templates."""

from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable

OTHER_LANGUAGE = Translatable("Français", "the other language, in its own words")
STANDING = {**phrases.STATUS, "early": Translatable("Too early")}
PROGRESS = {
    "travelling": Translatable("Travelling"),
    "on_site": Translatable("On site"),
    "probably_finished": Translatable("Probably finished"),
    "completed": Translatable("Completed"),
    "cancelled": Translatable("Cancelled"),
}
UNITS = {
    "site": Translatable("As at each site"),
    "us": Translatable("US (mph, °F)"),
    "metric": Translatable("Metric (km/h, °C)"),
}
ROLE = {
    "reader": Translatable("Reader"),
    "dispatcher": Translatable("Dispatcher"),
    "supervisor": Translatable("Supervisor"),
    "admin": Translatable("Administrator"),
}
COUNTRY = {"US": Translatable("US"), "CA": Translatable("Canada")}
NEAR_DAY = {"today": Translatable("today"), "tomorrow": Translatable("tomorrow")}
FILTER = {
    "day": Translatable("Day"),
    "status": Translatable("Status"),
    "territory": Translatable("Territory"),
    "crew": Translatable("Crew"),
    "work": Translatable("Kind of work"),
}
NO_FILTER = {
    "day": Translatable("All days"),
    "status": Translatable("All statuses"),
    "territory": Translatable("All territories"),
    "crew": Translatable("All crews"),
    "work": Translatable("All work"),
}
CHART_LEGEND = {
    "line": Translatable("Forecast", "chart legend"),
    "band": Translatable("Range"),
    "stop": Translatable("Stop limit"),
    "caution": Translatable("Caution level"),
    "window": Translatable("The job"),
    "gap": Translatable("Not checked"),
}
DIRECTION = {"above": Translatable("above {value}"), "below": Translatable("below {value}")}
BASIS = {
    "law": Translatable("Law"),
    "standard": Translatable("Standard"),
    "manufacturer": Translatable("Manufacturer"),
    "practice": Translatable("Practice"),
    "default": Translatable("WeatherWyze default"),
    "none": Translatable("Not stated"),
}
DATE_ORDER = {
    "proven": Translatable("As the file shows"),
    "mdy": Translatable("Month first (03/04 is March 4)"),
    "dmy": Translatable("Day first (03/04 is April 3)"),
}
BAD_FIELD = {
    "place": Translatable(
        "This place was not found. Give a latitude and longitude, such as 42.33, -83.05, or a "
        "US or Canadian postal code."
    ),
    "start": Translatable(
        "This start is not a date and time, or a clock change skips or repeats it at the site."
    ),
    "hours": Translatable("The length must be a number of hours, up to 336 (14 days)."),
    "work": Translatable("Choose a kind of work from the list."),
}
