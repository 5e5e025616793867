"""The form for one part of a draft: a kind of work, a machine, a customer, a limit or an alert."""

import json
from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import TypeAdapter, ValidationError

from weatherwyze.domain.words import folded
from weatherwyze.policy.alert_table import shipped_alerts
from weatherwyze.policy.documents import Document, value_at, with_value
from weatherwyze.policy.drafts import Draft
from weatherwyze.policy.load import InvalidPolicy
from weatherwyze.policy.problems import KeyPath, Problems
from weatherwyze.revising.editing import change_draft, read_draft
from weatherwyze.web.guard import Refusal
from weatherwyze.web.policy_draft import GONE
from weatherwyze.web.policy_forms import Form, form_for, seen_by
from weatherwyze.web.policy_frame import DRAFT, Editor, edit_address, policy_page
from weatherwyze.web.policy_problems import reworded
from weatherwyze.web.policy_words import Words
from weatherwyze.web.visit import Visit, Visiting, see

At = Annotated[list[str], Query(default_factory=list)]

_DOCUMENT = TypeAdapter(Document)

router = APIRouter(prefix="/edit")


@router.get("")
async def show(visit: Visiting, editor: Editor, at: At) -> Response:
    draft = await read_draft(visit.service, editor)
    path = _as_the_draft_spells_it(tuple(at), draft.values)
    if path != tuple(at):
        return see(edit_address(*path))
    if path[:1] == ("work",) and value_at(draft.values, path[:2]) is None:
        raise Refusal(404, GONE)
    form = _form(path, seen_by(path, draft.values))
    return _page(visit, draft, form, form.shown(), Problems())


@router.post("")
async def save(visit: Visiting, editor: Editor, at: At) -> Response:
    posted = await visit.request.form()
    try:
        form = _form(tuple(at), _DOCUMENT.validate_json(str(posted.get("was"))))
    except ValidationError:
        raise HTTPException(400) from None
    typed, path = form.typed(posted), form.path
    wanted = with_value(form.was, path, None) if path and "remove" in posted else form.wanted(typed)
    try:
        draft = await change_draft(visit.service, editor, lambda draft: draft.edited(form.was, wanted))
    except InvalidPolicy as invalid:
        return _page(visit, await read_draft(visit.service, editor), form, typed, invalid.problems)
    if draft.conflicts or len(path) <= 2:
        return see(DRAFT)
    return see(f"{edit_address(*path[:2])}&saved=1")


def _form(path: KeyPath, was: Document) -> Form:
    if (form := form_for(path, was)) is None:
        raise HTTPException(404)
    return form


def _as_the_draft_spells_it(path: KeyPath, draft: Document) -> KeyPath:
    """So that adding a name that is already there opens it."""
    if len(path) < 2 or not isinstance(entries := draft.get(path[0], {}), dict) or path[1] in entries:
        return path
    same = (name for name in entries if folded(name) == folded(path[1]))
    return (path[0], next(same, " ".join(path[1].split())), *path[2:])


def _page(visit: Visit, draft: Draft, form: Form, typed: Mapping[str, str], problems: Problems) -> Response:
    words, path = Words(visit, draft.values, draft.base), form.path
    told = {
        form.field_path(at, typed): " ".join(dict.fromkeys(reworded(words, message) for message in messages))
        for at, messages in problems.items()
    }
    at_fields = {field.path for field in form.every_field}
    is_new = value_at(form.was, path) is None
    # The loader would put a shipped alert straight back.
    is_shipped_alert = path[:1] == ("alerts",) and folded(path[1]) in shipped_alerts()
    return policy_page(
        visit,
        "edit",
        draft.values,
        draft.base,
        400 if problems else 200,
        form=form,
        was=json.dumps(form.was),
        typed=typed,
        problems=told,
        elsewhere=[(at, message) for at, message in told.items() if at not in at_fields],
        is_new=is_new,
        is_removable=bool(path) and not (is_new or is_shipped_alert),
    )
