"""The time zones that a file may be written in, under the names that people know."""

from weatherwyze.text.catalogue import Translatable
from weatherwyze.web.visit import Visit

_USUAL = {
    "America/St_Johns": Translatable("Newfoundland (St. John’s)"),
    "America/Halifax": Translatable("Atlantic (Halifax, Moncton, Goose Bay)"),
    "America/Toronto": Translatable("Eastern (New York, Toronto, Montréal, Iqaluit)"),
    "America/Chicago": Translatable("Central (Chicago, Winnipeg, Rankin Inlet)"),
    "America/Denver": Translatable("Mountain, US (Denver)"),
    "America/Edmonton": Translatable("Alberta and the Northwest Territories"),
    "America/Los_Angeles": Translatable("Pacific, US (Los Angeles, Seattle)"),
    "America/Vancouver": Translatable("British Columbia (Vancouver)"),
    "America/Anchorage": Translatable("Alaska (Anchorage)"),
    "Pacific/Honolulu": Translatable("Hawaii"),
}
_OTHER = {
    "America/Regina": Translatable("Saskatchewan"),
    "America/Phoenix": Translatable("Arizona"),
    "America/Whitehorse": Translatable("Yukon"),
    "America/Dawson_Creek": Translatable("Northeastern British Columbia, and Creston"),
    "America/Cambridge_Bay": Translatable("Western Nunavut (Cambridge Bay)"),
    "America/Atikokan": Translatable("Atikokan and Coral Harbour"),
    "America/Blanc-Sablon": Translatable("Quebec’s Lower North Shore"),
    "America/Adak": Translatable("Aleutian Islands"),
    "America/Puerto_Rico": Translatable("Puerto Rico and the US Virgin Islands"),
    "Pacific/Guam": Translatable("Guam and the Northern Mariana Islands"),
    "Pacific/Pago_Pago": Translatable("American Samoa"),
    "UTC": Translatable("Universal time (UTC)"),
}


def zone_choices(visit: Visit, chosen: str) -> dict[str, str]:
    """A reader who is in none of these, such as an office abroad, is offered their own too."""
    choices = {key: visit.say(name) for key, name in (_USUAL | _OTHER).items()}
    for key in filter(None, (str(visit.zone), chosen)):
        choices.setdefault(key, key.rpartition("/")[2].replace("_", " "))
    return choices
