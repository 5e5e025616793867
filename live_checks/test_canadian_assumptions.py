"""What a Go in Canada assumes, and ECCC has not confirmed."""

import re
from itertools import islice

import pytest

from live_checks.outcomes import fail_on, nothing_to_look_at
from live_checks.places import BEYOND_HRDPS, CANADA
from weatherwyze.domain.comfort import humidex
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.spans import DAY, HOUR
from weatherwyze.domain.units import convert
from weatherwyze.feeds.eccc.conditions import HAZARDS
from weatherwyze.feeds.eccc.hourly import HUMIDEX_STATED_FROM, UNSTATED_GUST_MARGIN, Row
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fields import moment, possible
from weatherwyze.feeds.geomet.layers import MODELS, Layer

HRDPS = MODELS[0]
MOST_COMPARED, FEWEST_COMPARED = 12, 4
# A model and a forecaster differ at times, so one town proves nothing. This share is our own choice.
MOST_EXCEPTIONS = 0.25
FEWEST_STATED_GUSTS = 20
FRENCH_WORDS = {
    Measure.THUNDER: re.compile(r"orage|foudre|tornade"),
    Measure.FREEZING_RAIN: re.compile(r"verglaçante"),
    Measure.PRECIPITATION: re.compile(r"pluie|averse|bruine|grésil|grêle"),
    Measure.FALLING_SNOW: re.compile(r"neige"),
}
WET = re.compile(r"^(periods of )?(rain|showers|snow)")  # with no "chance of"
SNOWY = re.compile(r"^(periods of )?snow")
ICONS = range(49)
LISTED_AFTER_ITS_END = 2 * HOUR
# Each model speaks for its own days of the week, so a sound HRDPS vouches for none of the others.
EACH_LAYER_THAT_CLEARS_WHEN_EMPTY = pytest.mark.parametrize(
    ("model", "measure"),
    [
        pytest.param(model, measure, id=layer.name)
        for model in MODELS
        for measure, layers in model.layers.items()
        for layer in layers
        # Pages name ice pellets too seldom for a comparison.
        if layer.witness and not layer.warns_only and measure is not Measure.SLEET
    ],
)


def modelled(survey, measure, cases, model=HRDPS):
    """For (page, hour, ...) cases, the model's value. One a town, since its hours err together."""
    layers = model.layers[measure]
    by_town = {}
    for page, hour, *rest in cases:
        time = hour
        if block := layers[0].block:  # an amount is dated by the end of its block
            time += block - (hour - survey.run(layers[0].name).started) % block
        if time > survey.began and all(time in survey.run(layer.name).times for layer in layers):
            by_town.setdefault(page.city, (time, rest))
    for city, (time, rest) in islice(by_town.items(), MOST_COMPARED):
        answers = {layer: survey.value(survey.ask_for(model, layer, city.position, time)) for layer in layers}
        given = [
            convert(v, layer.unit, BASE_UNIT[measure]) if layer.unit else v
            for layer, v in answers.items()
            if v is not None
        ]
        yield city, max(given, default=None), *rest


def silent_hours(survey, measure):
    """Where a page omits the measure and we assume a bound; highest first, as the likeliest to fail."""
    hours = [
        (page, span.start, low, high)
        for page in survey.pages()
        for span, low, high in page.values[measure].rows()
        if low < high
    ]
    return sorted(hours, key=lambda hour: -hour[2])


def judge_bound(compared, unit):
    """`compared` holds each town's modelled value and our bound."""
    if len(compared) < FEWEST_COMPARED:
        nothing_to_look_at(f"only {len(compared)} towns have such an hour")
    over = [
        f"{city.name} {value:.0f} > {bound:.0f} {unit}" for city, value, bound in compared if value > bound
    ]
    summary = f"the model is over our bound in {len(over)} of {len(compared)} towns"
    assert len(over) <= MOST_EXCEPTIONS * len(compared), f"{summary}: {', '.join(over[:3])}"
    return summary


def test_an_unstated_gust_is_within_our_bound(survey, saw):
    gusts = modelled(survey, Measure.WIND_GUST, silent_hours(survey, Measure.WIND_GUST))
    saw(judge_bound([(city, gust, bound) for city, gust, _, bound in gusts if gust is not None], "km/h"))


def test_gusts_are_stated_from_our_bound(survey, saw):
    margins = [
        gust - wind.low
        for page in survey.pages()
        for span, gust, high in page.values[Measure.WIND_GUST].rows()
        if gust == high
        for wind in page.values[Measure.WIND_SPEED].touching(span)
    ]
    if not margins or (min(margins) > UNSTATED_GUST_MARGIN and len(margins) < FEWEST_STATED_GUSTS):
        nothing_to_look_at(f"only {len(margins)} hours state a gust")
    smallest = f"the smallest of {len(margins)} stated gusts is {min(margins):g} km/h over the wind"
    assert min(margins) <= UNSTATED_GUST_MARGIN, smallest
    saw(smallest)


def test_an_unstated_humidex_is_under_25(survey, saw):
    dew_points = modelled(survey, Measure.DEW_POINT, silent_hours(survey, Measure.HUMIDEX))
    compared = [
        (city, humidex(temperature, dew_point), HUMIDEX_STATED_FROM)
        for city, dew_point, temperature, _ in dew_points
        if dew_point is not None
    ]
    saw(judge_bound(compared, "humidex"))


def hourly_rows(survey):
    return [(page, Row.model_validate(raw), raw) for page in survey.pages() for raw in page.raw_rows]


@pytest.mark.parametrize("measure", FRENCH_WORDS)
def test_our_words_find_what_icons_and_french_show(survey, saw, measure):
    hazard = HAZARDS[measure]
    shown = [
        row
        for _, row, raw in hourly_rows(survey)
        if row.icon in hazard.icons
        or FRENCH_WORDS[measure].search(raw.get("condition", {}).get("fr", "").lower())
    ]
    if not shown:
        nothing_to_look_at("no sampled town expects it")
    fail_on(
        f"we find no {measure} in {row.condition!r} (icon {row.icon})"
        for row in shown
        if not hazard.words.search((row.condition or "").lower())
    )
    saw(f"all {len(shown)} hours")


def test_no_icon_is_new(survey, saw):
    icons = {row.icon: row.condition for _, row, _ in hourly_rows(survey) if row.icon is not None}
    assert icons, "no hourly row has an icon"
    fail_on(f"icon {icon} ({words!r}) is unknown" for icon, words in icons.items() if icon not in ICONS)
    saw(f"{len(icons)} different icons")


@EACH_LAYER_THAT_CLEARS_WHEN_EMPTY
def test_a_model_is_not_empty_where_forecasters_expect(survey, saw, model, measure):
    """We read an empty answer as nil, so a layer that was always empty would clear every storm."""
    words = (
        HAZARDS[measure].words
        if measure in (Measure.THUNDER, Measure.FREEZING_RAIN)
        else SNOWY
        if measure is Measure.FALLING_SNOW
        else WET
    )
    expected = [
        (page, row.timestamp)
        for page, row, _ in hourly_rows(survey)
        if words.search((row.condition or "").lower())
    ]
    without = 0
    for city, value in modelled(survey, measure, expected, model):
        if value:
            saw(f"the model has it at {city.name}")
            return
        without += 1
    if without < FEWEST_COMPARED:
        nothing_to_look_at(f"only {without} sampled towns expect it")
    pytest.fail(f"the model has it in none of the {without} towns that expect it")


def refusal_or_value(survey, ask):
    """A reply that the adapter refuses. A failure to get any reply is raised."""
    survey.value_reply(ask)
    try:
        return survey.value(ask)
    except SourceError as error:
        return error


def test_the_witness_has_no_temperature_off_the_grid(survey, saw):
    witness = Layer(HRDPS.layers[Measure.THUNDER][0].witness, "degC")
    on, off = (
        refusal_or_value(survey, survey.ask_for(HRDPS, witness, position))
        for position in (CANADA["Montréal"], BEYOND_HRDPS)
    )
    assert possible(on, Measure.TEMPERATURE) is not None, (
        f"{witness.name} has no temperature at Montréal: {on}"
    )
    assert possible(off, Measure.TEMPERATURE) is None, f"{witness.name} gives {off} °C off its grid"
    saw(f"{on:.0f} °C at Montréal; off the grid: {off or 'empty'}")


@EACH_LAYER_THAT_CLEARS_WHEN_EMPTY
def test_a_missing_time_or_run_is_not_empty(survey, saw, model, measure):
    layer = model.layers[measure][0]
    sound = survey.ask_for(model, layer, CANADA["Montréal"])
    survey.value(sound)  # a layer that refuses everything proves nothing
    missing = {
        "a time beyond the run": sound._replace(time=survey.run(layer.name).times[-1] + DAY),
        "a run yet to come": sound._replace(run=sound.run + 2 * DAY),
    }
    answers = {what: refusal_or_value(survey, ask) for what, ask in missing.items()}
    fail_on(
        f"{what} reads as {answer or 'nil'}"
        for what, answer in answers.items()
        if not isinstance(answer, SourceError)
    )
    saw("; ".join(dict.fromkeys(map(str, answers.values()))))


def time_problems(fields, alert, now):
    def time(name):
        return moment(fields[f"{name}_datetime"]) if fields.get(f"{name}_datetime") else None

    for early, late in (("publication", "expiration"), ("validity", "event_end")):
        if time(early) and time(late) and time(early) > time(late):
            yield f"{early}_datetime is after {late}_datetime"
    if alert.end_unreadable or alert.start is None:
        yield "its start or end cannot be read"
    elif alert.end and alert.end < now - LISTED_AFTER_ITS_END:
        yield f"it is still live {(now - alert.end) / HOUR:.0f} h after the end that we read"


def test_eccc_alert_times_mean_what_we_infer(survey, saw):
    fields = {str(row["id"]): row["properties"] for row in survey.eccc_alert_listing().features}
    live = [message.alert for message in survey.live_alerts("ECCC")]
    if not live:
        nothing_to_look_at("no live alert")
    fail_on(
        f"{alert.event.en}: {problem}"
        for alert in live
        for problem in time_problems(fields[alert.id], alert, survey.began)
    )
    saw(f"all {len(live)} live alerts")


def test_every_eccc_alert_has_an_area(survey, saw):
    live = survey.live_alerts("ECCC")
    if not live:
        nothing_to_look_at("no live alert")
    fail_on(f"a {message.alert.event.en} has no polygon" for message in live if message.area is None)
    saw(f"all {len(live)} live alerts")
