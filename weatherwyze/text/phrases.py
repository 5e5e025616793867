"""The fixed words of a verdict."""

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import Measure
from weatherwyze.text.catalogue import Translatable

STATUS = {
    "stop": Translatable("Stop"),
    "unknown": Translatable("Not checked"),
    "caution": Translatable("Caution"),
    "go": Translatable("Go"),
}

COLON = Translatable(": ", "after a heading")

SUBJECT: dict[str, Translatable] = {
    Measure.WIND_SPEED: Translatable("wind"),
    Measure.WIND_GUST: Translatable("gusts"),
    Measure.TEMPERATURE: Translatable("temperature"),
    Measure.WIND_CHILL: Translatable("wind chill"),
    Measure.HEAT_INDEX: Translatable("heat index"),
    Measure.HUMIDEX: Translatable("humidex"),
    Measure.WET_BULB_GLOBE: Translatable("wet-bulb globe temperature"),
    Measure.LIGHTNING: Translatable("lightning"),
    Measure.THUNDER: Translatable("thunder"),
    Measure.FREEZING_RAIN: Translatable("freezing rain"),
    Measure.RAIN: Translatable("rain"),
    Measure.SNOW: Translatable("snow"),
    Measure.VISIBILITY: Translatable("visibility"),
    Measure.PRECIPITATION: Translatable("precipitation"),
    Measure.HEAVY_PRECIPITATION: Translatable("heavy rain or snow"),
    Measure.FALLING_SNOW: Translatable("falling snow"),
    Measure.SLEET: Translatable("sleet"),
    Measure.HAIL: Translatable("hail"),
    Measure.FREEZING_FOG: Translatable("freezing fog"),
    Measure.ICY_SURFACE: Translatable("ice on surfaces"),
    Measure.SNOWY_SURFACE: Translatable("snow on surfaces"),
    Measure.WET_SURFACE: Translatable("wet surfaces"),
    Measure.ICE: Translatable("freezing rain"),
    Measure.FUNNEL_CLOUD: Translatable("tornado or funnel cloud"),
    Measure.SQUALL: Translatable("squall"),
    "alerts": Translatable("alerts"),
    "observations": Translatable("station reports"),
}

# {value} carries its unit.
READING = {
    Measure.WIND_SPEED: Translatable("wind of {value}"),
    Measure.WIND_GUST: Translatable("gusts of {value}"),
    Measure.TEMPERATURE: Translatable("temperature {value}"),
    Measure.WIND_CHILL: Translatable("wind chill {value}"),
    Measure.HEAT_INDEX: Translatable("heat index {value}"),
    Measure.HUMIDEX: Translatable("humidex {value}"),
    Measure.WET_BULB_GLOBE: Translatable("wet-bulb globe temperature {value}"),
    Measure.THUNDER: Translatable("chance of thunder {value}"),
    Measure.FREEZING_RAIN: Translatable("chance of freezing rain {value}"),
    Measure.PRECIPITATION: Translatable("chance of precipitation {value}"),
    Measure.HEAVY_PRECIPITATION: Translatable("chance of heavy rain or snow {value}"),
    Measure.FALLING_SNOW: Translatable("chance of snow {value}"),
    Measure.SLEET: Translatable("chance of sleet {value}"),
    Measure.HAIL: Translatable("chance of hail {value}"),
    Measure.FREEZING_FOG: Translatable("chance of freezing fog {value}"),
    Measure.ICY_SURFACE: Translatable("chance of ice on surfaces {value}"),
    Measure.SNOWY_SURFACE: Translatable("chance of snow on surfaces {value}"),
    Measure.WET_SURFACE: Translatable("chance of wet surfaces {value}"),
    Measure.RAIN: Translatable("{value} of rain"),
    Measure.SNOW: Translatable("{value} of snow"),
    Measure.VISIBILITY: Translatable("visibility {value}"),
}

AGAINST = {
    ("stop", "above"): Translatable("above the {limit} {work} limit"),
    ("stop", "below"): Translatable("below the {limit} minimum"),
    ("caution", "above"): Translatable("above the {limit} caution level"),
    ("caution", "below"): Translatable("below the {limit} caution level"),
}
OR_WORSE = {
    "above": Translatable("{value} or more"),
    "below": Translatable("{value} or less"),
}
WHOSE = Translatable("{against} for {work}")
AT_HEIGHT = Translatable("{reading} estimated at {height} ({forecast} forecast)")
AT_SECOND_PLACE = Translatable("at the postal code, {reading}")
ELSEWHERE_IN_PERIOD = Translatable("{subject} forecast for another part of this day or night")
FALL_ENDED = Translatable("{subject} ended at {time}")
FALL_ENDS = Translatable("{subject} is forecast until {time}")
HAS_STAYED_FROZEN = Translatable("{fall}, and it has stayed below freezing")
STAYS_FROZEN = Translatable("{fall}, and it stays below freezing")
NOT_MELTED = Translatable("{fall}, with too little thaw after it")
FROZE = Translatable("{fall}, with frost before it could dry")
COLD_RAIN = Translatable("precipitation below freezing")
FLASH = Translatable("lightning {distance} {direction}, last flash at {time}")
COMPASS = (
    Translatable("to the north"),
    Translatable("to the northeast"),
    Translatable("to the east"),
    Translatable("to the southeast"),
    Translatable("to the south"),
    Translatable("to the southwest"),
    Translatable("to the west"),
    Translatable("to the northwest"),
)
WITHIN_RING = {
    "stop": Translatable("within the {limit} limit for work outdoors"),
    "caution": Translatable("within the {limit} caution distance for work aloft"),
}
REPORTED = Translatable("{reading} reported by {station}, {distance} away, at {time}")
MINUTES_AGO = Translatable("{reported} ({minutes} min ago)")
REPORTED_AT_HEIGHT = Translatable("{reading} estimated at {height} from {reported}")
# For what is reported to be happening, where a chance would be no figure to compare.
HAPPENING = {
    "stop": Translatable("a stop for {work}"),
    "caution": Translatable("a caution for {work}"),
}
BE_READY = Translatable("Be ready to come down and take shelter.")
REST = Translatable("Rest at least {minutes} minutes in each hour.")
STATED_GUST = Translatable("{event}, with gusts of {value}")
OR_LATER = Translatable("{span} or later")
UNTIL_FURTHER_NOTICE = Translatable("until further notice")
FROM_THEN_ON = Translatable("from {time} until further notice")

# What to do at a Stop. A policy's own advice is for working on with care, which would mislead here.
STOP_WORK = Translatable("Do not start, or stop the work.")
SHELTER = Translatable("Stop work and take shelter.")
_OUT_OF_THE_WIND = Translatable("Stop work and get out of the wind.")
_KEEP_OFF_ICE = Translatable("Stop work, and keep off icy surfaces and roads.")
_COOL_OFF = Translatable("Stop work and get somewhere cool.")
STOP_ADVICE = {
    Measure.LIGHTNING: SHELTER,
    Measure.THUNDER: SHELTER,
    Measure.HAIL: SHELTER,
    Measure.FUNNEL_CLOUD: Translatable("Take shelter now, on the lowest floor of a sturdy building."),
    Measure.SQUALL: _OUT_OF_THE_WIND,
    Measure.WIND_SPEED: _OUT_OF_THE_WIND,
    Measure.WIND_GUST: _OUT_OF_THE_WIND,
    Measure.FREEZING_RAIN: _KEEP_OFF_ICE,
    Measure.SLEET: _KEEP_OFF_ICE,
    Measure.ICY_SURFACE: Translatable("Keep off until the ice is gone."),
    Measure.HEAT_INDEX: _COOL_OFF,
    Measure.HUMIDEX: _COOL_OFF,
    Measure.WET_BULB_GLOBE: _COOL_OFF,
    Measure.WIND_CHILL: Translatable("Stop work and get somewhere warm."),
}
BEFORE_THE_JOB = Translatable("before the job, {reading}")

# {detail} is a postal code, a kind of work or an alert's name.
CAUSE = {
    Cause.UNAVAILABLE: Translatable("the weather service is not answering"),
    Cause.TIMED_OUT: Translatable("the weather service did not answer in time"),
    Cause.UNREADABLE: Translatable("the weather service sent unusable data"),
    Cause.INCOMPLETE: Translatable("the weather service sent an incomplete list"),
    Cause.STALE: Translatable("the latest data is too old"),
    Cause.BUDGET_SPENT: Translatable(
        "today’s request budget for Environment Canada is spent or kept for sooner jobs"
    ),
    Cause.NOT_FETCHED: Translatable("the data has not been fetched yet"),
    Cause.NOT_FORECAST: Translatable("not in the forecast"),
    Cause.BELOW_MENTION: Translatable("the forecast is not precise enough for this limit"),
    Cause.BEFORE_WINDOW: Translatable("no data for the hours before the job"),
    Cause.ZONES_UNKNOWN: Translatable("the site’s alert zones are unknown"),
    Cause.ALERT_UNREADABLE: Translatable("an alert’s place or time is unreadable{detail}"),
    Cause.TOWN_PAGE_MISSING: Translatable("the national list could not be compared with the town’s own page"),
    Cause.NOT_WATCHED: Translatable("not watched here, outside the satellites’ view"),
    Cause.SWITCHED_OFF: Translatable("not watched, since this service has it switched off"),
    Cause.NO_WORKED_HOUR: Translatable("none of the job’s time lies in the daily hours; correct one of them"),
    Cause.UNKNOWN_EQUIPMENT: Translatable(
        "the machine{detail} is not in the policy, so its own limits were not checked"
    ),
    Cause.PAST: Translatable("this time has passed"),
    Cause.TOO_EARLY: Translatable("too early to forecast"),
    Cause.NO_LOCATION: Translatable("the site has no location; add coordinates or a postal code"),
    Cause.UNKNOWN_POSTAL_CODE: Translatable(
        "the postal code{detail} is unknown; correct it or add coordinates"
    ),
    Cause.VAGUE_POSTAL_CODE: Translatable(
        "the postal code{detail} does not place the site closely enough; add coordinates"
    ),
    Cause.OLD_COORDINATES: Translatable(
        "the address has moved and the coordinates have not; correct, clear or confirm them"
    ),
    Cause.PLACES_DISAGREE: Translatable(
        "the coordinates and the postal code{detail} disagree; both places were judged"
    ),
    Cause.BOOKING_POSITION: Translatable(
        "only the booking has coordinates, and they may be the technician’s; locate the work order"
    ),
    Cause.OUTSIDE_COVERAGE: Translatable(
        "the site is outside the US and Canada; check for a lost minus sign or swapped coordinates"
    ),
    Cause.UNMAPPED_WORK: Translatable(
        "the kind of work{detail} is missing or not in the policy; set it, or add it as an alias"
    ),
    Cause.BOOKING_UNCONFIRMED: Translatable("Dynamics has not confirmed this booking lately"),
}

LOCATED_BY = {
    "coordinates": Translatable("Located by the given coordinates"),
    "work_order": Translatable("Located by the work order"),
    "functional_location": Translatable("Located by the functional location"),
    "service_account": Translatable("Located by the service account"),
    "postal_code": Translatable("Located by postal code {code}"),
    "booking": Translatable("Located by the booking’s own coordinates"),
    "nothing": Translatable("No location"),
}

SOURCE = {
    "forecaster": Translatable("{agency} forecaster, {name}"),
    "model": Translatable("{agency} model {name}"),
    "outlook": Translatable("{agency} day and night outlook, {name}"),
    "station": Translatable("weather station, {name}"),
}
IN_THE_TEXT = Translatable("{reading} in the forecaster’s text")
AT_THE_STATION = Translatable("{subject} reported by the town’s station")
HELD = Translatable("Held from an earlier check: {hazards}")
ISSUED = Translatable("issued {time}")

NOTHING_FOUND = Translatable("within the {work} limits, and no alert affects the work")
OPTIONAL_UNCHECKED = Translatable("Optional and not checked: {subjects}")
JUST_BEFORE = Translatable("earlier {subject}")
ALERT_CAVEAT = Translatable("On alerts, {cause}")
ALSO_IN_EFFECT = Translatable("Also in effect: {events}")
OUTLOOK = Translatable("This is an outlook; check again nearer the day")
TOWN = Translatable("Forecast for {town}, {distance} away")
FROM_MODEL = Translatable("Model forecast {times}")
REST_FROM_MODEL = Translatable("Other figures are from a model, {times}")
EVERYTHING = Translatable("the forecast")
INVENTED = Translatable("Demo: this weather is invented")
LAPSED = Translatable("Not checked: the last check has expired.")
NOT_YET = Translatable("Not checked: no check has been made since the last change.")
LIGHTNING = Translatable(
    "A forecast cannot give a lightning all-clear, and the satellite misses some flashes: "
    "the crew shelters until 30 minutes after the last thunder."
)
NONE_DETECTED = Translatable("Lightning: none detected within {distance}")
LOST = Translatable("not watched just now ({cause})")
DAILY_HOURS_ONLY = Translatable("Only the daily hours are judged")
SECURE_THE_SITE = Translatable("Outside the daily hours, secure the site: {hazards}")
CREDIT = {
    "US": Translatable("Data source: US National Weather Service"),
    "CA": Translatable("Data Source: Environment and Climate Change Canada"),
    "GLM": Translatable("Lightning: NOAA GOES satellites"),
    "METAR": Translatable("Station reports: NOAA Aviation Weather Center"),
}
ECCC_LICENCE = Translatable("https://eccc-msc.github.io/open-data/licence/readme_en/")
