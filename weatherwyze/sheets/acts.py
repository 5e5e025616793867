"""Puts what an import or its undoing did to a booking on that booking's record, under a name."""

from datetime import datetime
from uuid import UUID

from weatherwyze.checking.tailoring import Tailoring
from weatherwyze.domain.acts import Act, Edit, EditedField
from weatherwyze.sheets.jobs import Job


def acts_of_edit(key: UUID, before: Job, after: Job, by: str, now: datetime) -> list[tuple[UUID, Act]]:
    old, new, acts = _written(before), _written(after), []
    edits = tuple(Edit(field=name, old=old[name], new=new[name]) for name in old if old[name] != new[name])
    if edits:
        acts.append((key, Act(time=now, kind="edited", by=by, edits=edits)))
    if _tailoring(before) != _tailoring(after):
        acts.append((key, Act(time=now, kind="tailored", by=by, text=_tailoring(after))))
    return acts


def _written(job: Job) -> dict[EditedField, str]:
    place = job.place
    return {
        "start": job.window.start.isoformat(),
        "end": job.window.end.isoformat(),
        "progress": job.progress,
        "name": job.name or "",
        "crew": job.crew or "",
        "work": ", ".join(job.work),
        "coordinates": "" if place.latitude is None else f"{place.latitude}, {place.longitude}",
        "postal_code": place.postal_code or "",
    }


def _tailoring(job: Job) -> str:
    values = Tailoring(job.height, job.equipment, job.customer).written() | {"daily_hours": job.daily_hours}
    return ", ".join(value or "–" for value in values.values())
