"""Field types shared by the adapters' pydantic models."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidatorFunctionWrapHandler, WrapValidator

from weatherwyze.domain.measures import POSSIBLE, Measure
from weatherwyze.domain.question import YEARS

# Several times what the services send. Parsing cannot be interrupted, and some of it takes time that
# grows with the square of a length, so a reply within the cap on bytes could hold up every check.
MOST_ENTRIES = 1000  # in a layer, or in a list on a city's page
LONGEST_WORDING = 2000  # of one hour or period
MOST_FEATURES = 10_000  # in one reply


def moment(text: object) -> datetime:
    """An ISO 8601 time with its offset, as UTC. Numbers and zoneless times are not guessed at."""
    if not isinstance(text, str):
        raise ValueError("not a time")
    parsed = datetime.fromisoformat(text)
    if parsed.utcoffset() is None or parsed.year not in YEARS:
        raise ValueError("not a possible time with an offset")
    return parsed.astimezone(UTC)


def possible(value: object, measure: Measure) -> float | None:
    """The value, if it is a number that the weather could take in the measure's base unit."""
    lowest, highest = POSSIBLE[measure]
    if isinstance(value, int | float) and not isinstance(value, bool) and lowest <= value <= highest:
        return float(value)
    return None


def _or_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValueError:
        return None


def _encodable(text: str) -> str:
    return text.replace("\x00", "")


Moment = Annotated[datetime, BeforeValidator(moment)]
Text = Annotated[str, AfterValidator(_encodable)]  # PostgreSQL cannot store a NUL
# For a field whose damage must not take its neighbours with it.
OrNone = WrapValidator(_or_none)
