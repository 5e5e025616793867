"""The quick check: one place, time and kind of work, saved only if wanted."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from weatherwyze.board.listing import standing_of
from weatherwyze.board.quick_check import BadField, Typed, question_typed, save_as_booking
from weatherwyze.checking.slots import USUAL_HOURS, find_slots
from weatherwyze.domain.question import Question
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
    return _page(
        visit,
        typed,
        findings=findings_of(visit, verdict, question.work, checked.weather.forecasts.parts),
        standing=standing,
        sentence=standing_sentence(visit, verdict),
        strip=strip_of(visit, verdict) if standing != "early" else None,
        when=when_of(visit, question.window, question.site, dated=True),
        # "Now" is fixed here, so that what is saved is what was shown.
        asked=typed._replace(start=question.window.start.isoformat())._asdict(),
        usual_day=USUAL_HOURS.day_for(typed.tailoring.daily_hours),
        details=tailoring_details(visit, typed.tailoring, question.site),
    )


@router.post("")
async def save(visit: Visiting) -> Response:
    form = await visit.request.form()
    name, crew = (" ".join(str(form.get(label, "")).replace("\0", "").split()) for label in ("name", "crew"))
    question = _question(visit, form)
    return see(
        f"/bookings/{await save_as_booking(visit.service, question, _typed(form).tailoring, name, crew)}"
    )


@router.get("/slots")
async def quick_slots(visit: Visiting, hours: ChosenHours) -> Response:
    question = _question(visit, visit.request.query_params)
    return slots_found(visit, await find_slots(visit.service.checker, question, hours))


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
