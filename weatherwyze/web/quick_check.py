"""The quick check: one place, time and kind of work, saved only if wanted."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from weatherwyze.board.corrections import wall_time
from weatherwyze.board.listing import standing_of
from weatherwyze.board.quick_check import BadField, Typed, question_typed, save_as_booking
from weatherwyze.checking.slots import USUAL_HOURS, find_slots
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.web import labels
from weatherwyze.web.findings import findings_of
from weatherwyze.web.guard import Refusal
from weatherwyze.web.rows import standing_sentence, strip_of, when_of, work_choices
from weatherwyze.web.slots import ChosenHours, slots_found
from weatherwyze.web.tailoring import BAD_TAILORING, tailoring_details
from weatherwyze.web.visit import Visit, Visiting, see

router = APIRouter(prefix="/check")

_PROBLEMS = labels.BAD_FIELD | BAD_TAILORING


@router.get("")
async def quick_check(visit: Visiting) -> Response:
    typed, checker = _typed(visit.request.query_params), visit.service.checker
    if "place" not in visit.request.query_params:
        return _page(visit, typed)
    try:
        question = question_typed(checker, typed)
    except BadField as error:
        return _page(visit, typed, bad_field=error.field)
    checked = await checker.check(question)
    verdict, standing = checked.verdict, standing_of(checked.verdict)
    zone = zone_named(question.site.time_zone)
    return _page(
        visit,
        typed._replace(start=typed.start and wall_time(question.window.start, zone)),
        findings=findings_of(visit, verdict, question.work, checked.weather.forecasts.parts),
        standing=standing,
        sentence=standing_sentence(visit, verdict),
        strip=strip_of(visit, verdict) if standing != "early" else None,
        when=when_of(visit, question.window, question.site, dated=True),
        # "Now" is fixed here, and refreshed with the answer, so that what is saved is what is shown.
        asked=typed._replace(start=question.window.start.isoformat())._asdict(),
        usual_day=USUAL_HOURS.day_for(typed.tailoring.daily_hours),
        in_daylight=USUAL_HOURS.keeps_to_daylight(question),
        details=tailoring_details(visit, typed.tailoring, question.site),
    )


@router.post("")
async def save(visit: Visiting) -> Response:
    form = await visit.request.form()
    name, crew = (" ".join(str(form.get(label, "")).replace("\0", "").split()) for label in ("name", "crew"))
    question, by = _question(visit, form), visit.request.user.name
    key, has_changed = await save_as_booking(visit.service, question, _typed(form).tailoring, name, crew, by)
    return see(f"/bookings/{key}" + ("?saved=before" if has_changed else ""))


@router.get("/slots")
async def quick_slots(visit: Visiting, hours: ChosenHours) -> Response:
    asked = visit.request.query_params
    question = _question(visit, asked)

    def check_of(window: Span) -> str:
        length = f"{(window.end - window.start) / HOUR:.10g}"
        typed = _typed(asked)._replace(start=window.start.isoformat(), hours=length)
        return f"/check?{urlencode(typed._asdict())}#answer"

    search = await find_slots(visit.service.checker, question, hours)
    return slots_found(visit, search, question.window, check_of=check_of)


def _typed(fields: Mapping[str, object]) -> Typed:
    return Typed(**{name: str(fields[name]) for name in Typed._fields if name in fields})


def _question(visit: Visit, fields: Mapping[str, object]) -> Question:
    try:
        return question_typed(visit.service.checker, _typed(fields))
    except BadField as error:
        raise Refusal(400, _PROBLEMS[error.field]) from None


def _page(visit: Visit, typed: Typed, bad_field: str = "", **answer: object) -> Response:
    return visit.page(
        "check.html",
        400 if bad_field else 200,
        typed=typed,
        bad_field=bad_field,
        problem=_PROBLEMS.get(bad_field),
        works=work_choices(visit),
        **answer,
    )
