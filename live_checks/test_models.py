"""Every GeoMet layer that the adapter names is still there, in its unit, fresh and far-reaching."""

import re
from itertools import pairwise

import pytest
from defusedxml.ElementTree import fromstring

from live_checks.outcomes import fail_on
from live_checks.places import CANADA
from weatherwyze.domain.forecast import LIFE_AFTER_MODEL_RUN
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import HORIZON
from weatherwyze.domain.spans import HOUR
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fields import moment
from weatherwyze.feeds.geomet.filling import LONGEST_STEP
from weatherwyze.feeds.geomet.layers import MODELS, Layer
from weatherwyze.feeds.geomet.values import is_possible

# From the start of a run. The last must cover the horizon even when its run is as old as we accept.
REACHES = (48 * HOUR, 84 * HOUR, 144 * HOUR, HORIZON + LIFE_AFTER_MODEL_RUN)
NAMES = [model.layers[Measure.WIND_SPEED][0].name.partition("_")[0] for model in MODELS]


def layers_of(model):
    found = {layer: measure for measure, layers in model.layers.items() for layer in layers}
    return found | {Layer(layer.witness, "degC"): Measure.TEMPERATURE for layer in found if layer.witness}


def node_of(survey, layer):
    nodes = fromstring(survey.capabilities(layer.name).content).iterfind(".//{*}Layer")
    return next(node for node in nodes if node.findtext("{*}Name") == layer.name)


def problem_with(survey, model, layer, measure):
    try:
        value = survey.value(survey.ask_for(model, layer, CANADA["Montréal"]))
    except SourceError as error:
        return str(error)
    if value is not None:
        return None if is_possible(value, layer, measure) else f"{layer.name} gives {value} {layer.unit}"
    if not (layer.witness or layer.warns_only):
        return f"{layer.name} is empty at Montréal"
    title = node_of(survey, layer).findtext("{*}Title", "")  # an empty answer names no unit
    return (
        None
        if not layer.unit or f"[{layer.unit}]" in title
        else f"{layer.name}: {title!r} is not in {layer.unit}"
    )


@pytest.mark.parametrize("model", MODELS, ids=NAMES)
def test_each_layer_answers_in_its_unit(survey, saw, model):
    layers = layers_of(model)
    fail_on(filter(None, (problem_with(survey, model, *pair) for pair in layers.items())))
    saw(f"{len(layers)} layers")


@pytest.mark.parametrize("model", MODELS, ids=NAMES)
def test_runs_are_fresh(survey, saw, model):
    ages = {layer.name: survey.began - survey.run(layer.name).started for layer in layers_of(model)}
    fail_on(f"{name} is {age / HOUR:.0f} h old" for name, age in ages.items() if age >= LIFE_AFTER_MODEL_RUN)
    saw(f"the oldest is {max(ages.values()) / HOUR:.1f} h old")


def newest_listed(survey, layer):
    runs = node_of(survey, layer).findtext("{*}Dimension[@name='reference_time']")
    return max(moment(item) for item in re.split(r"\s*[,/]\s*", runs.strip()) if not item.startswith("P"))


@pytest.mark.parametrize("model", MODELS, ids=NAMES)
def test_the_run_that_we_read_is_the_newest(survey, saw, model):
    layers = layers_of(model)
    read = {layer: survey.run(layer.name).started for layer in layers}
    fail_on(
        f"{layer.name} lists a run {lag / HOUR:.0f} h newer"
        for layer, started in read.items()
        if (lag := newest_listed(survey, layer) - started).total_seconds() > 0
    )
    saw(f"{len(layers)} layers")


def test_an_earlier_run_still_gives_the_hours_before_the_newest(survey, saw):
    """A first check reads last night's ice from it."""
    model = MODELS[0]
    layer = model.layers[Measure.TEMPERATURE][0]
    run = survey.run(layer.name)
    assert run.earlier, f"{layer.name} lists no earlier run"
    ask = survey.ask_for(model, layer, CANADA["Montréal"], run.started)._replace(run=run.earlier[-1])
    assert survey.value(ask) is not None, f"{layer.name} is empty for its earlier run"
    saw(f"runs go back {(run.started - run.earlier[0]) / HOUR:.0f} h")


def reach_of(run, now):
    """How far the run goes before its valid times end, or lie too far apart to be used."""
    breaks = (early for early, late in pairwise(run.times) if late > now and late - early > LONGEST_STEP)
    return next(breaks, run.times[-1]) - run.started


@pytest.mark.parametrize(("model", "assumed"), list(zip(MODELS, REACHES, strict=True)), ids=NAMES)
def test_runs_reach_as_far_as_assumed(survey, saw, model, assumed):
    # We know no reach for the amounts, so none is assumed.
    names = [layer.name for layer in layers_of(model) if not layer.block]
    reaches = {name: reach_of(survey.run(name), survey.began) for name in names}
    fail_on(
        f"{name} reaches {reach / HOUR:.0f} h, not {assumed / HOUR:.0f} h"
        for name, reach in reaches.items()
        if reach < assumed
    )
    saw(f"{min(reaches.values()) / HOUR:.0f} h")
