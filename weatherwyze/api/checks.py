"""POST /api/v1/checks: a place, a window and a kind of work."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Request, Response
from pydantic import AwareDatetime, ConfigDict, Field, JsonValue

from weatherwyze.api.bodies import json_body, parsed
from weatherwyze.api.errors import problems
from weatherwyze.api.serving import service_of
from weatherwyze.api.tailoring import TailoredRequest
from weatherwyze.checking.checker import Checker
from weatherwyze.domain.question import Question
from weatherwyze.domain.words import Language
from weatherwyze.geo.sites import find_site
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import speaker_for

EXAMPLE: dict[str, JsonValue] = {
    "latitude": 42.33,
    "longitude": -83.05,
    "start": "2027-01-05T08:00:00-05:00",
    "end": "2027-01-05T12:00:00-05:00",
    "work": "roofing",
}


class CheckRequest(TailoredRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = None
    postal_code: Annotated[str, Field(max_length=20)] | None = None
    """A US ZIP or Canadian postal code, used when there are no coordinates."""
    country: Annotated[str, Field(max_length=100)] | None = None
    """A hint only: coordinates decide the country."""
    start: AwareDatetime
    end: AwareDatetime
    """After `start`, by at most 14 days."""
    work: Annotated[str, Field(max_length=200)]
    """A kind of work in the policy, or one of its aliases."""
    language: Language | None = None
    """Default: `en`."""
    units: Units | None = None
    """Default: those of the site's country."""

    def question(self, checker: Checker) -> Question:
        site = find_site(self.latitude, self.longitude, self.postal_code, self.country)
        return checker.question(site, self.start, self.end, self.work, **self.tailoring._asdict())


router = APIRouter(tags=["Checks"])


@router.post(
    "/api/v1/checks",
    response_model=VerdictReport,
    responses=problems(401, 413, 422),
    openapi_extra=json_body(CheckRequest),
)
async def check_weather(request: Request) -> Response:
    """Answers within 10 seconds. A source's failure is a 200 with the status `unknown`."""
    asked, checker = await parsed(request, CheckRequest), (await service_of(request)).checker
    verdict = (await checker.check(asked.question(checker))).verdict
    body = report(speaker_for(verdict, asked.language or "en", asked.units))
    return Response(orjson.dumps(body), media_type="application/json")
