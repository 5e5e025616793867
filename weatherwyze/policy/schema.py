"""The keys of a policy and their values. Rules that span several keys are in `works` and `alert_table`."""

from datetime import timedelta
from functools import partial
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field, PlainValidator, ValidationError, create_model
from pydantic_core import ErrorDetails

from weatherwyze.domain.limits import AlertLevel, Basis, Exposure
from weatherwyze.domain.measures import LIMITABLE, Measure
from weatherwyze.domain.words import folded
from weatherwyze.policy.problems import KeyPath, Problems, dotted, quoted
from weatherwyze.policy.values import (
    DIRECTIONS,
    THRESHOLDS,
    as_text,
    parse_height,
    parse_lookback,
    parse_rest,
    parse_ring,
    parse_threshold,
    parse_wait,
)


def _choice(words: object) -> BeforeValidator:
    """One of a Literal's words, in any case."""
    by_folded = {folded(word): word for word in get_args(words)}

    def choose(value: object) -> object:
        text = as_text(value)
        if folded(text) not in by_folded:
            raise ValueError(f"{quoted(text)} is not allowed. Use one of: {', '.join(get_args(words))}.")
        return by_folded[folded(text)]

    return BeforeValidator(choose)


def _as_names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise ValueError('must be a list of names, none empty, such as ["Roof repair", "Reroof"].')
    return tuple(map(as_text, value))


MOST_STEPS = 10

Country = Literal["US", "CA"]
Text = Annotated[str, BeforeValidator(as_text)]
ChosenLevel = Annotated[AlertLevel | None, _choice(AlertLevel)]


class _Table(BaseModel, extra="forbid", strict=True, frozen=True):
    """Every key has a default, so that a table still reads after its faulty keys are left out."""


class StepTable(_Table):
    """`_limit_table` adds `above` and `below`."""

    rest: Annotated[timedelta, BeforeValidator(parse_rest)] = timedelta()
    advice: Text = ""
    advice_fr: Text = ""
    basis: Annotated[Basis | None, _choice(Basis)] = None
    source: Text = ""
    source_fr: Text = ""


class LimitTable(_Table):
    """`_limit_table` adds the thresholds and the steps, whose units depend on the measure."""

    optional: bool = False
    lookback: Annotated[timedelta, BeforeValidator(parse_lookback)] = timedelta()
    country: Annotated[Country | None, _choice(Country)] = None
    basis: Annotated[Basis | None, _choice(Basis)] = None
    source: Text = ""
    source_fr: Text = ""
    advice: Text = ""
    advice_fr: Text = ""


def _limit_table(measure: Measure) -> type[LimitTable]:
    readers = {key: PlainValidator(partial(parse_threshold, measure, key)) for key in THRESHOLDS}
    fields: dict[str, Any] = {key: (Annotated[Any, reader], None) for key, reader in readers.items()}
    edges: dict[str, Any] = {direction: fields[f"caution_{direction}"] for direction in DIRECTIONS}
    step: Any = create_model(f"{measure.value}_step", __base__=StepTable, **edges)
    fields["steps"] = (Annotated[list[step], Field(max_length=MOST_STEPS)], [])
    return create_model(measure.value, __base__=LimitTable, **fields)


_LIMITS: dict[str, Any] = {measure.value: (_limit_table(measure), None) for measure in LIMITABLE}
LimitsTable = create_model("LimitsTable", __base__=_Table, **_LIMITS)


class WorkTable(_Table):
    exposure: Annotated[Exposure, _choice(Exposure)] = "aloft"
    height: Annotated[float, BeforeValidator(parse_height)] = 0.0
    label: Text = ""
    label_fr: Text = ""
    aliases: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()
    limits_from: Text | None = None
    limits: LimitsTable = LimitsTable()
    alerts: dict[str, ChosenLevel] = {}


class OwnLimitsTable(_Table):
    aliases: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()
    limits: LimitsTable = LimitsTable()


class LightningTable(_Table):
    stop_within: Annotated[Any, PlainValidator(partial(parse_ring, "stop"))] = None
    caution_within: Annotated[Any, PlainValidator(partial(parse_ring, "caution"))] = None
    wait: Annotated[timedelta | None, BeforeValidator(parse_wait)] = None


class AlertTable(_Table):
    aloft: ChosenLevel = None
    ground: ChosenLevel = None
    driving: ChosenLevel = None
    indoor: ChosenLevel = None
    name_fr: Text = ""
    advice: Text = ""
    advice_fr: Text = ""
    stop_advice: Text = ""
    stop_advice_fr: Text = ""


class PolicyTable(_Table):
    default_work: Text = ""
    lightning: LightningTable = LightningTable()
    work: dict[str, WorkTable] = {}
    equipment: dict[str, OwnLimitsTable] = {}
    customer: dict[str, OwnLimitsTable] = {}
    alerts: dict[str, AlertTable] = {}


def read_tables(values: dict[str, Any], problems: Problems) -> PolicyTable:
    """Adds each faulty key to `problems` and leaves it out, so that the rules can be checked on the rest."""
    try:
        return PolicyTable.model_validate(values)
    except ValidationError as invalid:
        for error in invalid.errors():
            path = tuple(map(str, error["loc"]))
            problems.add(path, _message(path, error, problems))
    try:
        return PolicyTable.model_validate(_without(values, problems))
    except ValidationError:  # a key that is not text has no path to be left out by
        return PolicyTable()


def _without(value: Any, faulty: Problems, path: KeyPath = ()) -> Any:
    if isinstance(value, list) and path[-1] == "steps":
        # A faulty step keeps its place, so that the later ones keep their numbers.
        steps = [((*path, str(number)), step) for number, step in enumerate(value)]
        return [{} if at in faulty else _without(step, faulty, at) for at, step in steps]
    if isinstance(value, dict):
        return {
            key: _without(each, faulty, (*path, key))
            for key, each in value.items()
            if (*path, key) not in faulty
        }
    return value


def _message(path: KeyPath, error: ErrorDetails, problems: Problems) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "bool_type":
            return "must be true or false, without quotes."
        case "list_type" | "too_long":
            return f"must be a list of up to {MOST_STEPS} tables. Write [[{dotted(*path)}]] above each."
        case "model_type" if path[-2:-1] == ("steps",) and len(path) > 4:
            return f"must be a table. Write [[{dotted(*path[:-1])}]] with its keys below."
        case "dict_type" | "model_type":
            return f"must be a table. Write [{dotted(*path)}] with its keys below."
        case "extra_forbidden":
            keys = _keys_of(path[:-1])
            fix = problems.suggestion(path[-1], keys) or f" Use one of: {', '.join(keys)}."
            return f"unknown key.{fix}"
    return f"{error['msg']}."


def _keys_of(table: KeyPath) -> list[str]:
    match table:
        case (_, _, "limits", _, "steps", _):
            return [*DIRECTIONS, *StepTable.model_fields]
        case (_, _, "limits", _):
            return [*THRESHOLDS, *LimitTable.model_fields, "steps"]
        case (_, _, "limits"):
            return list(_LIMITS)
        case ("work", _):
            return list(WorkTable.model_fields)
        case ("equipment" | "customer", _):
            return list(OwnLimitsTable.model_fields)
        case ("lightning",):
            return list(LightningTable.model_fields)
    return list((AlertTable if table else PolicyTable).model_fields)
