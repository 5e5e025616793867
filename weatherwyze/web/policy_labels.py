"""The policy's keys and fixed values, as its pages name them."""

from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.web import labels

SECTION = {
    "work": Translatable("Kinds of work"),
    "equipment": Translatable("Machines"),
    "customer": Translatable("Customers"),
    "alerts": Translatable("Alerts"),
    "lightning": Translatable("Lightning"),
    "default_work": Translatable("Judge other work as"),
}
EXPOSURE = {
    "aloft": Translatable("Aloft"),
    "ground": Translatable("On the ground"),
    "driving": Translatable("Driving"),
    "indoor": Translatable("Indoors"),
}
LEVEL = {
    "stop": phrases.STATUS["stop"],
    "caution": phrases.STATUS["caution"],
    "note": Translatable("Note", "level of an alert"),
    "hide": Translatable("Hidden", "level of an alert"),
}
KEY = {
    **EXPOSURE,
    "label": Translatable("Name in English"),
    "label_fr": Translatable("Name in French"),
    "name_fr": Translatable("Name in French"),
    "aliases": Translatable("Also called"),
    "exposure": Translatable("Where the crew works"),
    "height": Translatable("Usual height"),
    "limits": Translatable("Limits"),
    "alerts": Translatable("Own alert levels"),
    "level": Translatable("Level"),
    "caution_above": Translatable("Caution above"),
    "stop_above": Translatable("Stop above"),
    "caution_below": Translatable("Caution below"),
    "stop_below": Translatable("Stop below"),
    "optional": Translatable("Allow a Go when this is not forecast"),
    "lookback": Translatable("Caution afterwards for"),
    "country": Translatable("Applies in"),
    "basis": Translatable("Basis", "of a limit"),
    "source": Translatable("Source, in English"),
    "source_fr": Translatable("Source, in French"),
    "advice": Translatable("Advice at a Caution, in English"),
    "advice_fr": Translatable("Advice at a Caution, in French"),
    "stop_advice": Translatable("Advice at a Stop, in English"),
    "stop_advice_fr": Translatable("Advice at a Stop, in French"),
    "steps": Translatable("Steps"),
    "delete": Translatable("Delete this step"),
    "above": Translatable("Above"),
    "below": Translatable("Below"),
    "rest": Translatable("Rest in each hour"),
    "stop_within": Translatable("Stop for a flash within"),
    "caution_within": Translatable("Caution aloft for a flash within"),
    "wait": Translatable("Wait after the last flash"),
    "default_work": SECTION["default_work"],
}
HINT = {
    "aliases": Translatable("One on each line, as bookings spell it."),
    "exposure": Translatable("It chooses the column of the alert table."),
    "height": Translatable("Wind is estimated at this height, or at the job’s own if that is greater."),
    "lookback": Translatable("For a hazard that lingers, such as ice on a roof."),
    "basis": Translatable(
        "If you change a figure, check its basis and source. Law is only for a regulation’s own figure."
    ),
    "source": Translatable("The plate, manual, contract or rule that the figure comes from."),
    "source_fr": Translatable(
        "If you change the English, change this too. Left empty, the English is shown."
    ),
    "default_work": Translatable("For a booking whose kind of work the policy does not know."),
}
CHOICES = {
    "exposure": EXPOSURE,
    "country": labels.COUNTRY,
    "basis": {basis: words for basis, words in labels.BASIS.items() if basis != "none"},
    **dict.fromkeys((*EXPOSURE, "level"), LEVEL),
}
# What a choice means when it is left empty.
UNSET = {
    "country": Translatable("Both countries"),
    "basis": labels.BASIS["none"],
    "level": Translatable("As in the alert table"),
    "default_work": phrases.STATUS["unknown"],
}
UNIT = {
    "mph": Translatable("mph", "unit"),
    "in": Translatable("in", "unit"),
    "ft": Translatable("ft", "unit"),
    "knots": Translatable("knots", "unit"),
}
TENDENCY = {
    "looser": Translatable("Looser"),
    "stricter": Translatable("Stricter"),
    "pending": Translatable("Needs a forecast"),
}
